"""What each law makes of what a text says. The descriptions are written out, so that no model's reading is tested."""

from datetime import date, timedelta

import pytest

from smallprint.conf.label import bundled_labels, released_labels
from smallprint.conf.rule_files import bundled_laws, load_laws, load_rules
from smallprint.udfs.judge.verdicts import LACKS_LABEL, REFUSED, Judge, verdicts_of
from smallprint.udfs.statements.statement import Statement
from tests.udfs.statements.stated import stated

LATE = date(2030, 1, 1)
SELLER, ADVERTISER = ("sells", "sells_for_money"), ("sells", "targets_ads")
TO_ANY_STATE = [()]
DENIED_BY = {"L2": ["sells"], "L9": ["sells", "shares_for_ads"], "ads_opt_out": ["targets_ads"]}
STARTS = {
    **{"caloppa": "2004-07-01", "gdpr": "2018-05-25", "ccpa": "2020-01-01", "ccpa-regs": "2020-01-01"},
    **{"c3pa": "2020-01-01"},
    **{"uk-gdpr": "2021-01-01", "us-va": "2023-01-01", "us-co": "2023-07-01", "us-ct": "2023-07-01"},
    **{"us-ut": "2023-12-31", "us-tx": "2024-07-01", "us-or": "2024-07-01", "us-fl": "2024-07-01"},
    **{"us-mt": "2024-10-01", "us-de": "2025-01-01", "us-ia": "2025-01-01", "us-ne": "2025-01-01"},
    **{"us-nh": "2025-01-01", "us-nj": "2025-01-15", "us-tn": "2025-07-01", "us-mn": "2025-07-31"},
    **{"us-md": "2025-10-01", "us-in": "2026-01-01", "us-ky": "2026-01-01", "us-ri": "2026-01-01"},
    **{"us-ok": "2027-01-01", "us-la": "2027-01-01", "us-al": "2027-05-01", "us-vt": "2028-01-01"},
}


def says(makes=None, denies=(), admits=(), pointers=(), labels=None, more=()):
    """`makes` maps a label to the regions that it is limited to, and `pointers` are the regions of each pointer."""
    labels = labels or bundled_labels()
    denied = [topic for label in denies for topic in DENIED_BY.get(label, [label])]
    return stated(
        *(Statement(label, "affirms", 0.9, 1, included=regions or ()) for label, regions in (makes or {}).items()),
        *(Statement(topic, "denies", 0.9, 2) for topic in denied),
        *(Statement(topic, "affirms", 0.9, at) for topic in admits for at in (7, 9)),
        *(Statement("pointer", "affirms", 0.9, 4 + at, included=regions) for at, regions in enumerate(pointers)),
        *more,
        labels=labels,
    )


def judged(text, law, on=LATE, unread=None):
    return {finding.mandate: finding for finding in Judge(text, unread).findings(load_rules(law), on)}


def verdict(text, law, label, on=LATE):
    return judged(text, law, on)[label].verdict


@pytest.mark.parametrize("law", bundled_laws())
def test_every_law_on_the_day_before_and_the_day_it_takes_effect(law):
    start, seller = date.fromisoformat(STARTS[law]), says(admits=SELLER)
    assert {finding.verdict for finding in judged(seller, law, start - timedelta(1)).values()} == {"not_in_force"}
    findings = judged(seller, law, start).values()
    assert "not_found" in {finding.verdict for finding in findings}
    assert {finding.law for finding in findings} == {law}
    assert {finding.verdict for finding in judged(says(), law).values()} <= set(verdicts_of(load_rules(law)))


@pytest.mark.parametrize(
    ("law", "label", "day", "after"),
    [
        ("caloppa", "do_not_track", "2014-01-01", "conditional"),
        ("ccpa-regs", "agent", "2020-08-14", "not_found"),
        ("ccpa-regs", "L6", "2023-01-01", "not_found"),
        ("ccpa-regs", "retention", "2023-01-01", "conditional"),
        ("ccpa-regs", "opt_out_signal", "2023-03-29", "not_found"),
        ("ccpa-regs", "profiling", "2026-01-01", "conditional"),
        ("us-co", "opt_out_signal", "2024-07-01", "not_found"),
        ("us-ct", "L1", "2026-07-01", "not_found"),
        ("us-mt", "L2", "2025-10-01", "conditional"),
        ("us-ut", "L6", "2026-07-01", "not_found"),
    ],
)
def test_a_requirement_that_came_later(law, label, day, after):
    day = date.fromisoformat(day)
    assert [verdict(says(), law, label, on) for on in (day - timedelta(1), day)] == ["not_in_force", after]


def test_the_regulations_are_cited_in_the_version_of_the_day():
    rule = next(rule for rule in load_rules("ccpa-regs").rules if rule.mandate == "L11")
    days = (date(2020, 8, 13), date(2020, 8, 14), date(2023, 3, 28), date(2023, 3, 29), date(2026, 1, 1))
    assert [rule.on(day).citation.partition("11 CCR ")[2] for day in days] == [
        *("", "999.308(c)(4)", "999.308(c)(4)", "7011(e)(2)(F)", "7011(e)(2)(H)")
    ]


def test_states_differ_from_their_core():
    asked = {rules.law: {rule.mandate for rule in rules.rules} for rules in load_laws("us-states")}
    assert asked["us-va"] - asked["us-ut"] == {"appeal", "profiling"}
    assert asked["us-mn"] - asked["us-va"] == {"L1", "L2", "retention", "contact"}
    assert asked["us-tn"] ^ asked["us-va"] == {"L2", "L3"}


@pytest.mark.parametrize("label", ["transfers", "profiling"])
def test_silence_under_a_condition_is_no_gap(label):
    finding = judged(says(), "gdpr")[label]
    assert (finding.verdict, finding.evidence) == ("conditional", ())
    assert finding.reason.startswith("required only if it ")
    assert verdict(says(denies=(label,)), "gdpr", label) == "stated_none"


def test_a_seller_owes_an_opt_out():
    assert verdict(says(), "us-va", "L9") == "conditional"
    finding = judged(says(admits=SELLER), "us-va")["L9"]
    assert (finding.verdict, finding.evidence) == ("not_found", (7,))
    assert verdict(says(admits=SELLER, makes={"L9": []}), "us-va", "L9") == "found"
    no_sale = says(denies=("L2",))
    assert [verdict(no_sale, law, "L9") for law in ("us-va", "ccpa-regs", "ccpa", "c3pa")] == [
        *("stated_none", "conditional", "conditional", "not_found")
    ]


@pytest.mark.parametrize(
    ("admits", "owed"), [(SELLER, ["not_found", "conditional"]), (ADVERTISER, ["conditional", "not_found"])]
)
def test_virginia_asks_for_the_opt_out_of_what_is_admitted(admits, owed):
    assert [verdict(says(admits=admits), "us-va", label) for label in ("L9", "ads_opt_out")] == owed
    assert verdict(says(admits=admits), "ccpa", "L9") == "not_found"


def test_the_default_is_the_statute_and_c3pa_the_papers_twelve():
    twelve = {f"L{number}": "not_found" for number in range(1, 13)}
    beyond = {"sources": "not_found", "purposes": "not_found", "recipients": "conditional"}
    silent = {each.mandate: each.verdict for each in Judge(says()).findings(load_rules(), LATE)}
    assert silent == twelve | {"L9": "conditional", "L10": "conditional"} | beyond
    assert {label: each.verdict for label, each in judged(says(), "c3pa").items()} == twelve
    assert verdict(says(makes={"L3": None}), "ccpa", "recipients") == "not_found"


def test_rhode_island_asks_every_business_how_to_exercise_rights():
    assert [verdict(says(), "us-ri", label) for label in ("L12", "contact")] == ["not_found", "conditional"]


@pytest.mark.parametrize(
    ("law", "clause"),
    [
        *(("ccpa", "1798.135(c)(2)"), ("ccpa-regs", "1798.135(c)(2)"), ("us-co", "6.03(A)(1)")),
        *(("us-mn", "1(b)"), ("us-mn", "1(c)"), ("us-mn", "1(d)"), ("gdpr", "13(3), 14(4)")),
    ],
)
def test_what_no_label_covers_is_listed(law, clause):
    assert any(clause in demand for demand in load_rules(law).unchecked)


def test_another_disclosure_shows_that_a_condition_holds():
    finding = judged(says(makes={"L3": None}), "gdpr")["recipients"]
    assert (finding.verdict, finding.evidence) == ("not_found", (1,))
    assert verdict(says(denies=("L3",)), "gdpr", "recipients") == "conditional"


@pytest.mark.parametrize(
    ("regions", "has_it"),
    [
        ([], "ccpa-regs us-va us-co gdpr uk-gdpr"),
        (["europe"], "gdpr uk-gdpr"),
        (["uk"], "uk-gdpr"),
        (["us-va"], "us-va"),
        (["us"], "ccpa-regs us-va us-co"),
        (["us-ca", "eu"], "ccpa-regs gdpr"),
    ],
)
def test_a_right_counts_only_for_those_who_have_it(regions, has_it):
    text = says(makes={"L5": regions})
    for law in ("ccpa-regs", "us-va", "us-co", "gdpr", "uk-gdpr"):
        assert verdict(text, law, "L5") == ("found" if law in has_it.split() else "other_region")
    assert verdict(text, "ccpa", "L5") == verdict(text, "ccpa-regs", "L5")
    assert verdict(text, "c3pa", "L5") == "found"
    assert (judged(text, "c3pa")["L5"].granted_to == "everyone") == (not regions)


def test_a_right_of_others_is_no_gap_before_the_law():
    assert verdict(says(makes={"L5": ["europe"]}), "us-va", "L5", date(2022, 12, 31)) == "not_in_force"


def test_a_state_notice_excuses_nothing_in_europe():
    text = says(pointers=TO_ANY_STATE)
    assert [verdict(text, law, "L5") for law in ("us-va", "gdpr")] == ["refers_elsewhere", "not_found"]


@pytest.mark.parametrize(
    ("places", "excused"),
    [
        ([""], "c3pa ccpa us-va us-co"),
        (["us"], "c3pa ccpa us-va us-co"),
        (["us-ca"], "c3pa ccpa"),
        (["us-nv"], "c3pa"),
        (["us-ca", "us-va us-ut"], "c3pa ccpa us-va"),
    ],
)
def test_a_pointer_excuses_only_the_states_that_it_reaches(places, excused):
    text = says(pointers=[named.split() for named in places])
    for law in ("c3pa", "ccpa", "us-va", "us-co"):
        assert verdict(text, law, "L5") == ("refers_elsewhere" if law in excused.split() else "not_found")


def test_a_label_that_the_model_lacks():
    finding = judged(says(labels=released_labels()), "gdpr")["retention"]
    assert (finding.verdict, finding.reason) == ("not_assessed", LACKS_LABEL)


def test_nothing_is_absent_from_a_text_that_was_partly_read():
    text = says(makes={"L5": [], "L6": ["europe"]}, pointers=TO_ANY_STATE)
    findings = judged(text, "us-va", unread="pages 3 and 4 are scans")
    assert findings.pop("L5").verdict == "found"
    assert {(each.verdict, each.reason) for each in findings.values()} == {("not_assessed", "pages 3 and 4 are scans")}
    disclosed = {each.mandate: each.verdict for each in Judge(text, "a reason").disclosures()}
    assert (disclosed.pop("L5"), disclosed.pop("L6"), set(disclosed.values())) == ("found", "found", {"not_assessed"})


def test_a_refused_right_is_a_gap_that_quotes_the_refusal_and_no_pointer_excuses_it():
    text = says(pointers=TO_ANY_STATE, more=[Statement("L5", "refuses", 0.9, 3)])
    for finding in (judged(text, "us-va")["L5"], Judge(text).disclosures()[4]):
        assert (finding.verdict, finding.evidence, finding.reason) == ("not_found", (3,), REFUSED)


def test_a_refusal_to_some_people_leaves_the_others_their_right():
    refusal = Statement("L5", "refuses", 0.9, 3, excluded=["us-ca"])
    text = says(makes={"L5": ["us-ca"]}, more=[refusal])
    assert [judged(text, law)["L5"].evidence for law in ("ccpa", "us-va")] == [(1,), (3,)]


def test_each_law_cites_the_grant_to_its_own_people():
    text = says(makes={"L5": ["us-ca"]}, more=[Statement("L5", "affirms", 0.8, 6, included=["eu"])])
    assert [judged(text, law)["L5"].evidence for law in ("ccpa", "gdpr")] == [(1,), (6,)]
