"""The terms and concerns that follow from statements. These are written out, so that no model's reading is tested."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from smallprint.conf.errors import InputError
from smallprint.conf.label import bundled_labels
from smallprint.conf.rule_files import load_laws, refuse_misspelt_labels
from smallprint.conf.term import bundled_terms
from smallprint.udfs.judge.concerns import concerns_of
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.statements.terms import term_value, term_values
from smallprint.udfs.statements.values import value_of
from smallprint.udfs.text.segment import Segment

LATE = date(2030, 1, 1)
LAWS = load_laws("all,c3pa")


def text(*written):
    """Describe a text with a passage for each `topic[:stance][=value][@region]`."""
    statements = []
    for position, each in enumerate(written):
        each, _, region = each.partition("@")
        each, _, value = each.partition("=")
        topic, _, stance = each.partition(":")
        included, stance = (region,) if region else (), stance or "affirms"
        statements.append(Statement(topic, stance, 0.99, position, (position,), included, (), value or None))
    return Description([Segment(each, "", "paragraph", 0) for each in written], statements, bundled_labels())


def raising(concern, said, on=LATE, **options):
    """Return the laws that raise a concern."""
    return {each.law for each in concerns_of(said, LAWS, on, **options) if each.concern == concern}


@pytest.mark.parametrize(
    ("topic", "passage", "value"),
    [
        ("response_days", "We confirm in ten (10) days and answer in forty-five (45) days, or 90 days at most.", "45"),
        ("response_days", "Within a month you get the last 12 months of data.", "30"),
        ("response_days", "Allow one hundred and eighty calendar days.", "180"),
        ("response_days", "We answer within 48 hours.", "2"),
        ("response_days", "We answer promptly.", None),
        ("child_age", "Under 15 U.S.C. 6501 we take no data from those under eighteen, or 16 in Europe.", "16"),
        ("contact.phone", "Call 1-888-GO-BRIGHT.", "toll_free"),
        ("contact.phone", "Call (415) 800-0100.", "phone"),
        ("request_methods.phone", "Write to us or call us at:", None),
    ],
)
def test_values_are_read_by_their_form(topic, passage, value):
    assert value_of(topic, passage) == value


@pytest.mark.parametrize(
    ("term", "written", "value"),
    [
        ("request_methods", ["request_methods.web_form", "contact.email"], ["web_form"]),
        ("request_methods", ["request_methods.contact", "contact.phone=toll_free"], ["toll_free"]),
        ("response_days", ["response_days=30", "response_days=100"], 100),
        ("child_age", ["child_age=18", "child_age=13"], 13),
        ("retention_detail", ["retention_detail.vague", "retention_detail.criteria"], "criteria"),
        ("gpc", ["gpc:mentions", "dnt:refuses"], "silent"),
        ("industry_opt_out_only", ["industry_opt_out", "targets_ads"], True),
        ("industry_opt_out_only", ["industry_opt_out", "targets_ads", "ads_opt_out"], False),
        ("industry_opt_out_only", ["industry_opt_out"], False),
        ("refuses", ["L5:refuses", "L6:refuses", "L6", "L7:refuses@eu"], ["L5"]),
    ],
)
def test_a_term_follows_from_the_statements(term, written, value):
    assert term_values(text(*written))[term].value == value


@pytest.mark.parametrize(("days", "score", "value"), [("30", 0.6, None), ("90", 0.6, 90), ("90", 0.9, 90)])
def test_a_doubtful_deadline_counts_only_if_it_is_long(days, score, value):
    said = text(f"response_days={days}")
    said = replace(said, statements=[each._replace(score=score) for each in said.statements])
    found = term_values(said)["response_days"]
    assert (found.value, [len(each) for each in found.stated.values()]) == (value, [1] if value else [])


@pytest.mark.parametrize(("also", "is_raised"), [(["sells"], True), (["sells", "sells_for_money"], False)])
def test_describing_the_advertising_does_not_take_back_a_denial(also, is_raised):
    said = text("sells:denies", "targets_ads")
    said = replace(said, statements=[*said.statements, *(said.statements[1]._replace(topic=each) for each in also)])
    assert ("ccpa" in raising("denial_beside_ads", said)) is is_raised


def test_what_a_region_is_told_overrides_what_everyone_is():
    said, days = text("response_days=45", "response_days=30@eu"), bundled_terms()["response_days"]
    assert [term_value(said, days, region).evidence for region in ("eu", "us-ca", None)] == [[1], [0], [0]]


@pytest.mark.parametrize(
    ("term", "before", "after"),
    [("gpc", "honours", "silent"), ("response_days", 30, 45), ("refuses", [], ["L5"]), ("charges_fee", False, True)],
)
def test_a_change_is_worse_in_one_direction(term, before, after):
    assert bundled_terms()[term].is_worse(before, after)
    assert not bundled_terms()[term].is_worse(after, before)


@pytest.mark.parametrize(
    ("concern", "written", "law", "day"),
    [
        ("ignores_opt_out_signal", ["gpc:refuses", "sells"], "ccpa", "2020-08-14"),
        ("ignores_opt_out_signal", ["gpc:refuses", "targets_ads"], "ccpa-regs", "2023-03-29"),
        ("ignores_opt_out_signal", ["gpc:refuses", "targets_ads"], "us-or", "2026-01-01"),
        ("verifies_opt_out", ["verifies_opt_out", "sells"], "ccpa", "2023-03-29"),
        ("industry_opt_out_only", ["industry_opt_out", "targets_ads"], "ccpa", "2023-01-01"),
        ("right_refused", ["L6:refuses"], "ccpa", "2023-01-01"),
        ("right_refused", ["L6:refuses"], "us-ut", "2026-07-01"),
        ("vague_retention", ["retention_detail.vague"], "us-mn", "2025-07-31"),
        ("dead_transfer_framework", ["safeguards.privacy_shield"], "gdpr", "2020-07-16"),
        ("dead_transfer_framework", ["safeguards.safe_harbor"], "gdpr", "2015-10-06"),
        ("no_transfer_safeguard", ["transfers", "legal_basis"], "gdpr", "2018-05-25"),
        ("denial_beside_ads", ["sells:denies", "targets_ads"], "ccpa", "2020-01-01"),
        ("denial_beside_ads", ["shares_for_ads:denies", "targets_ads"], "ccpa", "2023-01-01"),
        ("consent_by_use", ["consent_by_use", "sensitive_data.health"], "us-tx", "2024-07-01"),
        ("charges_fee", ["charges_fee"], "us-va", "2023-01-01"),
    ],
)
def test_a_concern_starts_on_its_day(concern, written, law, day):
    day = date.fromisoformat(day)
    assert [law in raising(concern, text(*written), on) for on in (day - timedelta(1), day)] == [False, True]


@pytest.mark.parametrize(
    ("concern", "written", "raised", "spared"),
    [
        ("verifies_opt_out", ["verifies_opt_out", "sells"], "ccpa us-or", "us-va us-co us-tx gdpr"),
        ("ignores_opt_out_signal", ["gpc:refuses", "sells"], "us-co", "us-va us-ut us-ia us-fl gdpr"),
        ("ignores_opt_out_signal", ["gpc:refuses"], "", "ccpa us-co"),
        ("slow_response", ["response_days=60"], "ccpa us-va gdpr", "us-ia"),
        ("slow_response", ["response_days=60@us"], "ccpa us-va", "gdpr"),
        ("slow_response", ["response_days=45", "law:mentions=ccpa"], "", "gdpr ccpa"),
        ("slow_response", ["response_days=45@eu", "law:mentions=ccpa"], "gdpr", "ccpa"),
        ("slow_response", ["response_days=60 days, or one month in Europe"], "ccpa us-va", "gdpr"),
        ("slow_response", ["response_days=45 days in California and two months for others"], "gdpr us-va", "ccpa"),
        ("no_transfer_safeguard", ["transfers"], "", "gdpr"),
        ("right_refused", ["appeal:refuses"], "us-va", "ccpa us-ut us-al gdpr"),
        ("right_refused", ["L5:refuses", "L5@us-ca"], "us-va gdpr", "ccpa"),
        ("right_refused", ["L9:refuses"], "", "ccpa us-va"),
        ("right_refused", ["L9:refuses", "sells:denies", "targets_ads"], "", "ccpa us-va us-ri"),
        ("right_refused", ["L9:refuses", "sells"], "ccpa us-va", "gdpr"),
        ("dead_transfer_framework", ["safeguards.privacy_shield", "safeguards.scc"], "", "gdpr"),
        ("consent_by_use", ["consent_by_use"], "gdpr", "ccpa us-tx"),
        ("consent_by_use", ["consent_by_use", "legal_basis"], "", "gdpr"),
        ("denial_beside_ads", ["sells:denies", "targets_ads", "ads_opt_out"], "ccpa", "us-co us-va"),
        ("denial_beside_ads", ["sells:denies", "targets_ads", "sells"], "", "ccpa us-co"),
        ("one_request_method", ["request_methods.mail", "L5"], "ccpa us-tx us-ne", "us-va gdpr"),
        ("one_request_method", [], "", "ccpa us-tx"),
        ("vague_retention", ["retention_detail.vague", "pointer"], "gdpr", "ccpa"),
        ("placeholders", ["placeholders"], "ccpa caloppa us-ut gdpr", ""),
    ],
)
def test_each_law_has_its_exceptions(concern, written, raised, spared):
    laws = raising(concern, text(*written))
    assert laws >= set(raised.split())
    assert laws.isdisjoint([*spared.split(), "c3pa"])


def test_a_partly_read_text_raises_nothing_that_rests_on_absence():
    said = text("retention_detail.vague", "transfers", "legal_basis", "charges_fee")
    assert {each.concern for each in concerns_of(said, LAWS, LATE, is_partial=True)} == {"charges_fee"}


def test_facts_settle_how_many_ways_to_ask_are_needed():
    email, online = text("request_methods.email"), {"online_only": True}
    assert "ccpa" in raising("one_request_method", email, date(2026, 12, 31), facts={"online_only": False})
    assert not raising("one_request_method", email, date(2026, 12, 31))
    assert not raising("one_request_method", email, date(2026, 12, 31), facts=online)
    assert raising("one_request_method", email, date(2027, 1, 1), facts=online) == {"ccpa", "ccpa-regs"}
    two = text("request_methods.email", "request_methods.mail")
    assert not raising("one_request_method", two)
    assert raising("one_request_method", two, facts={"online_only": False}) == {"ccpa", "ccpa-regs"}


OWN = """
law = "own"
name = "Own Act"
extends = "us-va"
drops = ["placeholders"]
[[terms]]
id = "appeal_days"
title = "Days to decide an appeal"
definition = "The time in which it decides an appeal."
type = "number"
form = "days"
clues = [{ topic = "appeal" }]
[[concerns]]
concern = "slow_appeal"
title = "Slow appeal"
section = "(9)"
when = [{ term = "appeal_days", above = 60 }]
"""


def test_a_rulebook_adds_a_term_and_a_concern(tmp_path):
    (tmp_path / "own.toml").write_text(OWN)
    said = text("appeal=is decided in ninety days", "placeholders")
    (found,) = concerns_of(said, load_laws(tmp_path / "own.toml"), LATE)
    assert (found.concern, found.rule.citation, found.evidence) == ("slow_appeal", "Va. Code 59.1-578(C) (9)", (0,))


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('term = "appeal_days"', 'term = "apeal_days"', "no term. Did you mean appeal_days"),
        ('term = "appeal_days"', 'term = "gpc"', "it is a choice"),
        ('term = "appeal_days", above = 60', 'term = "gpc", has = ["no"]', "honours, ignores"),
        ("above = 60", "abov = 60", "Did you mean above"),
        ('topic = "appeal"', 'topic = "apeal"', "no topic. Did you mean appeal"),
        ('form = "days"', "", "needs a `form`"),
        ('id = "appeal_days"', 'id = "gpc"', "id of a bundled one"),
    ],
)
def test_a_faulty_term_or_concern_is_named(tmp_path, right, wrong, message):
    (tmp_path / "own.toml").write_text(OWN.replace(right, wrong))
    with pytest.raises(InputError, match=message):
        refuse_misspelt_labels(load_laws(tmp_path / "own.toml"), bundled_labels())


def test_every_law_but_the_papers_checklist_raises_concerns():
    assert raising("placeholders", text("placeholders")) == {rules.law for rules in LAWS} - {"c3pa"}
