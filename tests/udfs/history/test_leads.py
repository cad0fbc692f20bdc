"""Leads, their ranking, and what a reviewer's decision does to it."""

import pytest

from smallprint.udfs.history.decisions import REOPENED, by_subject
from smallprint.udfs.history.government import is_government
from smallprint.udfs.history.ranking import numbered, weighed
from tests.policies import FAIR
from tests.udfs.history.histories import ADMISSION, WHOLE, WITHOUT, capture, history, laws_of, leads, monthly, says
from tests.udfs.history.test_changes import ADMITS, DENIES

EUROPEAN = WITHOUT.replace("Privacy Policy", "Europe privacy policy").replace("California", "GDPR")


def rows(captures, reviews=()):
    found = [lead.row() | {"site": "shop"} for lead in leads(captures).values()]
    return weighed(found, by_subject(reviews))


def test_kinds_of_lead():
    found = leads([capture("2024-04-15", WHOLE), capture("2025-06-15", WITHOUT)])
    assert [found["c3pa", mandate].kind for mandate in ("L1", "L10", "L11")] == ["stale", "gap", "removal"]
    removal = found["c3pa", "L11"].row()
    assert (removal["passage"], removal["citation"]) == (FAIR, laws_of("c3pa").first.rules[10].citation)
    assert ("c3pa", "L5") not in found


def test_a_sale_with_no_opt_out_and_a_withdrawn_promise_come_before_gaps():
    (selling, *_), (withdrawn, *_), (plain, *_) = (rows(monthly(*t)) for t in ([ADMITS], [DENIES, WHOLE], [WHOLE]))
    assert (selling["kind"], selling["passage"]) == ("no_opt_out", ADMISSION)
    assert (withdrawn["kind"], plain["kind"]) == ("withdrawn_promise", "gap")
    assert min(selling["site_priority"], withdrawn["site_priority"]) > plain["site_priority"]
    assert selling["why"].startswith("Admits selling") and selling["citation"] in selling["why"]


def test_a_gap_is_less_likely_beside_what_may_be_a_link_to_a_notice():
    link = says("CA residents: CCPA", "pointer", stance="mentions")
    law = "The California Consumer Privacy Act gives residents of California the rights that are set out below, "
    plain = WITHOUT.replace("Your California privacy rights", f"{law}and we honour each of them free of charge.")
    without_link, with_link = (leads(monthly(text))["c3pa", "L11"] for text in (plain, f"{plain}\n\n{link}"))
    assert with_link.likelihood < without_link.likelihood / 2


def test_many_small_leads_never_outweigh_a_grave_one():
    def priority(*each):
        lead = {"site": "a", "law": "c3pa", "summary": "", "citation": ""}
        return weighed([lead | {"mandate": f"m{n}", "priority": p} for n, p in enumerate(each)], {})[0]["site_priority"]

    assert priority(2.0) > priority(*[1.0] * 30) > priority(1.0)


@pytest.mark.parametrize(("text", "law", "left_out"), [(EUROPEAN, "gdpr", "us"), (WITHOUT, "c3pa", "europe")])
def test_an_edition_gives_leads_only_under_its_own_laws(text, law, left_out):
    captures = monthly(text, laws="c3pa,gdpr")
    assert {law for law, _ in leads(captures, "c3pa,gdpr")} == {law}
    assert history(captures, "c3pa,gdpr").left_out[left_out] == "an edition for another region"


def test_each_area_goes_by_its_own_edition():
    american, european = captures = monthly(WHOLE, EUROPEAN, laws="c3pa,gdpr")
    site = history(captures, "c3pa,gdpr")
    assert (site.latest("us").main, site.latest("europe").main) == (american, european)


def test_a_dismissed_lead_leaves_the_ranking_until_its_passage_changes():
    captures = monthly(WHOLE, WITHOUT)
    top, *_ = rows(captures)
    review = top | {"decision": "Dismissed", "note": "moved", "decided_on": top["doc_id"]}
    *others, dismissed = numbered(rows(captures, [review]))
    assert (dismissed["mandate"], dismissed["rank"], dismissed["note"]) == ("L11", None, "moved")
    assert others[0]["rank"] == 1 and others[0]["site_priority"] < top["site_priority"]
    assert rows(monthly(WHOLE, WITHOUT, WITHOUT + " Thanks."), [review])[-1]["decision"] == "Dismissed"
    other_words = WHOLE.replace(
        FAIR, says("We never discriminate against a customer who exercises these rights.", "L11")
    )
    again, *_ = rows(monthly(WHOLE, WITHOUT, other_words, WITHOUT.replace("March 4", "July 1")), [review])
    assert (again["mandate"], again["decision"]) == ("L11", REOPENED)


def test_a_dismissal_hides_no_other_lead():
    gap, *_ = rows(monthly(WHOLE, WITHOUT))
    reviews = by_subject([gap | {"decision": "dismissed", "decided_on": gap["doc_id"]}])
    # As when a further task finds more in the same document.
    contradiction = gap | {"kind": "contradiction", "passage": "We sell it."}
    assert weighed([contradiction], reviews)[0]["decision"] == REOPENED
    others = [gap | {"law": "ccpa-regs"}, gap | {"law": "gdpr", "doc_id": "its European edition"}]
    decided = {lead["law"]: lead["decision"] for lead in weighed([gap, *others], reviews)}
    assert decided == {gap["law"]: "dismissed", "ccpa-regs": "dismissed", "gdpr": None}


def test_coverage():
    assert history(monthly(WHOLE), coverage=frozenset(["shop"])).left_out == {"us": None}
    assert "coverage" in history(monthly(WHOLE), coverage=frozenset(["other"])).left_out["us"]


@pytest.mark.parametrize(
    ("name", "expected"), [("www.nasa.gov", True), ("https://x.gov.uk/a", True), ("gov.example", False), ("Gov", False)]
)
def test_government_sites(name, expected):
    assert is_government([name], "") == expected
