"""Changes of terms, and a revision as one event with its edits."""

import pytest

from tests.udfs.history.histories import DENIAL, WHOLE, WITHOUT, adding, capture, changes, history, monthly, rows, says

ADULTS = says("You must be 18 or older to order.", "child_age", value="18")
TEENS = says("You must be 13 or older to order.", "child_age", value="13")
NO_AI = says("We never train AI models on your reviews.", "trains_ai", stance="denies")
AI = says("We may train AI models on your reviews.", "trains_ai")
HEALTH = says("We collect your allergies and other health information.", "sensitive_data.health")
BY_POST = says("Send your request to 1 Orchard Lane.", "request_methods.mail")


@pytest.mark.parametrize(
    ("before", "after", "subject", "summary"),
    [
        (ADULTS, TEENS, "child_age", "Age limit: 18 before, and now 13"),
        (NO_AI, AI, "trains_ai", "Training of AI: no before, and now yes"),
        (NO_AI, None, "trains_ai", "Training of AI: no before, and now not stated"),
        (None, HEALTH, "sensitive_data", "Sensitive data collected: now health"),
        (BY_POST, None, "request_methods", "Ways to make a request: no longer mail"),
    ],
)
def test_a_term_changes_with_a_direction_and_both_sides(before, after, subject, summary):
    texts = [adding(each) if each else WHOLE for each in (before, after)]
    (row,), (undone,) = rows(monthly(*texts)), rows(monthly(*texts[::-1]))
    shown = ("subject", "summary", "direction", "before_text", "after_text", "doubt")
    assert [row[name] for name in shown] == [subject, summary, "worse", before, after, None]
    assert undone["direction"] == "better"


def test_a_term_that_is_read_differently_in_the_same_words_has_not_changed():
    reworded = says("Only those of 18 or over may order.", "child_age", value="18")
    later = capture("2024-05-15", adding(reworded, TEENS), unread=[TEENS])
    assert changes([capture("2024-04-15", adding(ADULTS, TEENS)), later]) == []


def test_one_revision_is_one_event_under_any_number_of_laws():
    laws = "c3pa,ccpa-regs,us-va"
    before, after = monthly(adding(DENIAL, ADULTS), adding(TEENS, to=WITHOUT).replace("March", "May"), laws=laws)
    site = history([before, after], laws)
    (revision,) = site.revisions
    row, edits = revision.row(), list(revision.edit_rows())
    assert {"L11", "child_age", "sells"} <= set(row["worse"]) and not row["date_unchanged"]
    assert row["changes"] < len(site.changes)
    assert {each["revision"] for each in (row, *edits, *(change.row() for change in site.changes))} == {after.doc_id}
    assert [each["rank"] for each in edits] == [1, 2, 3] and min(each["weight"] for each in edits) >= 0.5


@pytest.mark.parametrize(
    ("after", "is_reported"),
    [
        (adding(AI), True),
        (adding(AI).replace("March 4", "May 2"), False),
        (adding(AI, "This section took effect on May 2, 2024."), False),
        (adding(NO_AI).replace("Contact", "Contact us"), False),
    ],
    ids=["same date", "new date", "another date", "no substance"],
)
def test_a_change_of_substance_under_an_unchanged_date(after, is_reported):
    found = [each for each in history(monthly(adding(NO_AI), after)).changes if each.kind == "date_unchanged"]
    assert [(each.before_text, each.after_text) for each in found] == [(NO_AI, AI)] * is_reported
