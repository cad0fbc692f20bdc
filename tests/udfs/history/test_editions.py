"""A site's editions in two languages."""

from smallprint.conf.history import History
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.site import SiteHistory
from tests.udfs.history.histories import WHOLE, WITHOUT, capture, laws_of


def test_editions_in_two_languages_are_not_versions_of_each_other():
    before, after = capture("2023-01-01", WHOLE), capture("2023-06-01", WITHOUT)
    mandates = Mandates(laws_of("c3pa"))
    assert SiteHistory("shop", [before, after], mandates, History()).changes
    after.language = "de"
    history = SiteHistory("shop", [before, after], mandates, History())
    assert not history.revisions
    assert all(standing.captures == [before] for timeline in history.timelines.values() for standing in timeline)
