from smallprint.models.folder import ModelFolder
from smallprint.udfs.annotate.sharing.contradictions import Contradiction
from smallprint.udfs.annotate.sharing.table import Shared
from smallprint.udfs.reader import Reader
from tests.policies import cleaned
from tests.udfs.history.histories import WHOLE, history, leads, monthly

READER = Reader.of(ModelFolder.open("fast"), "flows")
LOCATION = "\n\nAdvertising\n\nWe share your GPS location with advertising networks so that they can show local offers."
REWORDED = "\n\nAdvertising\n\nAdvertisers receive location information from us."
PROMISE = "\n\nOur promise\n\nWe never sell your personal information."
SALE = "\n\nRevenue\n\nWe sell your email address and browsing history to data brokers."


def versions(*texts):
    captures = monthly(*texts)
    for capture, text in zip(captures, texts, strict=True):
        read = READER.read(cleaned(text, "p.txt").segments)
        capture.sharing = [Shared(*map(row.get, Shared._fields)) for row in read.sharing]
        capture.contradictions = [Contradiction(**row) for row in read.contradictions]
    return captures


def of_sharing(captures):
    return [each for each in history(captures).changes if each.kind.endswith(("sharing", "contradicting"))]


def test_sharing_begins_and_ends():
    began, stopped = of_sharing(versions(WHOLE, WHOLE + LOCATION, WHOLE + PROMISE))
    assert (began.kind, began.summary) == ("began_sharing", "Now says that it shares geolocation with advertisers")
    assert began.edit.after_text.startswith("We share your GPS location")
    assert (stopped.kind, stopped.edit.before_text) == ("stopped_sharing", began.edit.after_text)


def test_rewording_is_no_change():
    assert of_sharing(versions(WHOLE + LOCATION, WHOLE + REWORDED)) == []


def test_a_text_that_was_not_read_for_flows_shows_no_change():
    earlier, later = versions(WHOLE, WHOLE + LOCATION)
    earlier.sharing = None
    assert of_sharing([earlier, later]) == []


def test_a_contradiction_about_selling_is_a_change_and_a_lead():
    captures = versions(WHOLE + PROMISE, WHOLE + PROMISE + SALE)
    assert "began_contradicting" in [each.kind for each in of_sharing(captures)]
    (lead,) = [each for each in leads(captures).values() if each.kind == "contradiction"]
    assert "never sell" in lead.passage
    assert "data brokers" in lead.passage
