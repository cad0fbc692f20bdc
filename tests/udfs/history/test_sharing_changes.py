"""Changes of sharing, third parties and contradictions, from stated rows of their tables."""

from smallprint.udfs.annotate.parties.finder import ThirdParty
from smallprint.udfs.annotate.sharing.table import Shared
from smallprint.udfs.statements.contradictions import Contradiction
from tests.udfs.history.histories import ADMISSION, DENIAL, WHOLE, adding, leads, monthly, rows

LOCATION = "We share your GPS location with advertising networks so that they can show local offers."
REWORDED = "Advertising networks receive your GPS location, and use it to pick local offers."
GENERAL = "Advertisers get some personal information from us."
COUNTS, THANKS = "Tallyho counts our visitors.", "Our thanks go to Tallyho."
SHARES = {LOCATION: "geolocation", GENERAL: "personal_information"}


def versions(*texts):
    captures = monthly(*texts)
    for capture in captures:
        at = {segment.text: position for position, segment in enumerate(capture.text.segments)}
        shared = SHARES.keys() & at.keys()
        capture.sharing = [Shared(SHARES[each], "advertisers", "affirmed", 0.95, [at[each]]) for each in shared]
        if COUNTS in at:
            capture.third_parties = [ThirdParty("Tallyho", "Tallyho", "analytics", [], 0.95, [at[COUNTS]])]
        if DENIAL in at and ADMISSION in at:
            capture.contradictions = [Contradiction(at[DENIAL], at[ADMISSION], "sell", "personal", 0.9)]
    return captures


def test_sharing_begins_and_ends():
    began, stopped = rows(versions(WHOLE, adding(LOCATION), WHOLE.replace("March", "June")))
    assert (began["summary"], began["after_text"]) == ("Now says that it shares geolocation with advertisers", LOCATION)
    assert (stopped["change"], stopped["before_text"], stopped["doubt"]) == ("stopped_sharing", LOCATION, None)


def test_what_is_still_stated_in_other_words_has_not_stopped():
    assert rows(versions(adding(LOCATION), adding(REWORDED))) == []
    assert rows(versions(adding(LOCATION, GENERAL), adding(GENERAL))) == []


def test_a_text_that_was_not_read_for_flows_shows_no_change():
    earlier, later = versions(WHOLE, adding(LOCATION))
    earlier.sharing = None
    assert rows([earlier, later]) == []


def test_a_third_party_comes_and_goes_with_its_name():
    came, went = rows(versions(WHOLE, adding(COUNTS), WHOLE))
    assert (came["summary"], came["after_text"], went["change"]) == ("Now names Tallyho", COUNTS, "dropped_third_party")
    assert rows(versions(adding(THANKS), adding(COUNTS))) == []


def test_a_contradiction_about_selling_is_a_change_and_a_lead():
    captures = versions(adding(DENIAL), adding(DENIAL, ADMISSION))
    assert "began_contradicting" in [row["change"] for row in rows(captures)]
    (lead,) = [each for each in leads(captures).values() if each.kind == "contradiction"]
    assert DENIAL in lead.passage and ADMISSION in lead.passage
