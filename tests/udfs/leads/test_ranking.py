"""The order of businesses, and what a reviewer's decision does to it."""

from smallprint.udfs.leads.decisions import REOPENED, by_subject, with_standing_decision
from smallprint.udfs.leads.ranking import numbered, weighed
from tests.policies import DISCLOSE, FAIR
from tests.udfs.history.histories import ADMISSION, WHOLE, WITHOUT, adding, leads, monthly, says


def rows(captures, reviews=()):
    indexed = by_subject(reviews)
    found = [
        with_standing_decision(lead.row() | {"site": "shop"}, lead.capture, indexed)
        for lead in leads(captures).values()
    ]
    return weighed(found, indexed)


def on(label, found):
    return next(row for row in found if row["mandate"] == label)


def test_why_gives_the_lead_the_law_the_cases_and_the_capture():
    top, *_ = rows(monthly(adding(ADMISSION)))
    assert top["why"].startswith("Admits selling")
    assert all(part in top["why"] for part in (top["citation"], top["requires"], "Sephora", "Captured on 2024-04-15"))


def test_many_small_leads_never_outweigh_a_grave_one():
    def priority(*each):
        lead = dict.fromkeys(("summary", "citation", "requires", "charged", "captured_at"), "")
        found = [lead | {"site": "a", "law": "c3pa", "mandate": f"m{n}", "priority": p} for n, p in enumerate(each)]
        return weighed(found, {})[0]["site_priority"]

    assert priority(2.0) > priority(*[1.0] * 30) > priority(1.0)


def test_a_dismissed_lead_leaves_the_ranking_until_its_passage_changes():
    captures = monthly(WHOLE, WITHOUT)
    lead = on("L11", rows(captures))
    review = lead | {"decision": "Dismissed", "note": "moved", "decided_on": lead["doc_id"]}
    *others, dismissed = numbered(rows(captures, [review]))
    assert (dismissed["mandate"], dismissed["rank"], dismissed["note"]) == ("L11", None, "moved")
    assert others[0]["rank"] == 1
    without_top = rows(captures, [others[0] | {"decision": "dismissed", "decided_on": lead["doc_id"]}])
    assert without_top[0]["site_priority"] < lead["site_priority"]
    assert rows(monthly(WHOLE, WITHOUT, WITHOUT + " Thanks."), [review])[-1]["decision"] == "Dismissed"
    other_words = WHOLE.replace(
        FAIR, says("We never discriminate against a customer who exercises these rights.", "L11")
    )
    again = rows(monthly(WHOLE, WITHOUT, other_words, WITHOUT.replace("March 4", "July 1")), [review])
    assert on("L11", again)["decision"] == REOPENED


def test_a_dismissal_holds_while_the_passage_that_an_earlier_release_quoted_is_there():
    review = on("L7", rows(monthly(WHOLE))) | {"decision": "dismissed", "decided_on": "earlier", "passage": DISCLOSE}
    kept = rows(monthly(WHOLE, WHOLE), [review])
    assert on("L7", kept)["decision"] == on("L7", weighed(kept, by_subject([review])))["decision"] == "dismissed"
    assert on("L7", rows(monthly(WHOLE.replace(DISCLOSE, "")), [review]))["decision"] == REOPENED


def test_a_dismissal_hides_no_other_lead():
    gap, *_ = rows(monthly(WHOLE, WITHOUT))
    reviews = by_subject([gap | {"decision": "dismissed", "decided_on": gap["doc_id"]}])
    # As when a further task finds more in the same document.
    contradiction = gap | {"kind": "contradiction", "passage": "We sell it."}
    assert weighed([contradiction], reviews)[0]["decision"] == REOPENED
    others = [gap | {"law": "ccpa-regs"}, gap | {"law": "gdpr", "doc_id": "its European edition"}]
    decided = {lead["law"]: lead["decision"] for lead in weighed([gap, *others], reviews)}
    assert decided == {gap["law"]: "dismissed", "ccpa-regs": "dismissed", "gdpr": None}
