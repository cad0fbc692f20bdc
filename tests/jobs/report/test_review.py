"""Several reviewers mark sheets of one lake, in spreadsheets and in the report."""

import csv
import shutil

import pytest

import smallprint
from tests.jobs.report.conftest import rows
from tests.policies import run

ONE, OTHER = "shop02.example", "shop06.example"
"""Both have lost the right to non-discrimination, L11."""


@pytest.fixture(scope="module")
def under_two_laws(lake, tmp_path_factory):
    copy = shutil.copytree(lake.storage.location, tmp_path_factory.mktemp("review") / "lake")
    smallprint.audit(copy, rules="ccpa,ccpa-regs")
    smallprint.report(copy)
    return copy


@pytest.fixture
def shared(under_two_laws, tmp_path):
    return shutil.copytree(under_two_laws, tmp_path / "lake")


def marked(lake, name, marks, *, law="ccpa", without=()):
    """Export the leads, and type into the rows of L11. `marks` has the cells for each site."""
    sheet = lake.parent / f"{name}.csv"
    smallprint.export(lake, "leads", sheet)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        leads = list(csv.DictReader(file))
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, [name for name in leads[0] if name not in without], extrasaction="ignore")
        writer.writeheader()
        for lead in leads:
            writer.writerow(
                lead | (marks.get(lead["site"], {}) if (lead["law"], lead["mandate"]) == (law, "L11") else {})
            )
    return sheet


def decided(lake, site, law="ccpa"):
    (lead,) = rows(smallprint.open_lake(lake), "leads", site=site, law=law, mandate="L11")
    return lead["decision"], lead["note"]


def test_untouched_rows_undo_nothing(shared):
    smallprint.review(shared, marked(shared, "earlier", {ONE: {"decision": "confirmed", "note": "old"}}))
    ann = marked(shared, "ann", {ONE: {"decision": "dismissed", "note": "new"}})
    bob = marked(shared, "bob", {OTHER: {"decision": "confirmed"}})
    assert [smallprint.review(shared, sheet) for sheet in (ann, bob, ann, bob)] == [1, 1, 0, 0]
    assert (decided(shared, ONE), decided(shared, OTHER)) == (("dismissed", "new"), ("confirmed", None))


def test_a_sheet_without_stamps_undoes_nothing_either(shared):
    smallprint.review(shared, marked(shared, "earlier", {ONE: {"decision": "confirmed"}}))
    bob = marked(shared, "bob", {OTHER: {"decision": "confirmed"}}, without=["as_exported"])
    smallprint.review(shared, marked(shared, "ann", {ONE: {"decision": "dismissed"}}))
    with pytest.raises(smallprint.SmallprintError, match=ONE):
        smallprint.review(shared, bob)
    assert (decided(shared, ONE), decided(shared, OTHER)) == (("dismissed", None), ("confirmed", None))


@pytest.mark.parametrize("without", [(), ["as_exported"]])
def test_a_note_alone_keeps_the_dismissal_and_the_other_note(shared, without):
    ann = marked(shared, "ann", {ONE: {"decision": "dismissed", "note": "in the notice"}}, without=without)
    bob = marked(shared, "bob", {ONE: {"note": "call them"}}, without=without)
    assert [smallprint.review(shared, sheet) for sheet in (ann, bob, ann, bob)] == [1, 1, 0, 0]
    assert decided(shared, ONE) == ("dismissed", "in the notice | call them")


def test_a_conflict_is_named_and_left_to_the_user(shared):
    ann = marked(shared, "ann", {ONE: {"decision": "dismissed"}})
    cyd = marked(shared, "cyd", {ONE: {"decision": "Rejected"}})
    bob = marked(shared, "bob", {ONE: {"decision": "confirmed"}, OTHER: {"note": "seen"}}, law="ccpa-regs")
    assert (smallprint.review(shared, ann), smallprint.review(shared, cyd)) == (1, 0)
    done = run("review", shared, bob)
    assert done.returncode == 1
    assert f"({ONE}, ccpa-regs, L11): the sheet says 'confirmed', the lake 'dismissed'" in done.stderr
    assert (decided(shared, ONE), decided(shared, OTHER)) == (("dismissed", None), (None, "seen"))
    assert run("review", shared, bob, "--overrule").returncode == 0
    assert decided(shared, ONE) == decided(shared, ONE, "ccpa-regs") == ("confirmed", None)


def test_a_decision_holds_under_every_law_with_the_same_gap(shared):
    smallprint.review(shared, marked(shared, "ann", {ONE: {"decision": "dismissed"}}))
    assert decided(shared, ONE, "ccpa-regs") == ("dismissed", None)
    others = [row for row in rows(smallprint.open_lake(shared), "leads") if row["decision"]]
    assert {(row["site"], row["mandate"], row["rank"]) for row in others} == {(ONE, "L11", None)}
    smallprint.audit(shared, rules="c3pa")
    assert decided(shared, ONE, "c3pa") == ("dismissed", None)


def test_one_sheet_may_decide_two_laws_apart(shared):
    sheet = shared.parent / "own.csv"
    sheet.write_text(f"site,law,mandate,decision\n{ONE},ccpa,L11,confirmed\n{ONE},ccpa-regs,L11,dismissed\n")
    assert smallprint.review(shared, sheet) == 2
    assert (decided(shared, ONE)[0], decided(shared, ONE, "ccpa-regs")[0]) == ("confirmed", "dismissed")


def test_the_reports_own_decisions_are_merged_too(shared, reader):
    page, reader.file = reader.page, shared / "report" / "index.html"
    reader.open(view="leads", mandate="L11", q=ONE)
    page.get_by_label("Note").fill("call them")
    reader.open(view="leads", mandate="L11", q=OTHER)
    page.get_by_role("button", name="Dismiss").click()
    reader.open(view="leads", mandate="L11", q=OTHER, law="ccpa-regs")
    assert reader.texts(".business") == []
    bob = shutil.copy(reader.saved("Save decisions"), shared.parent / "decisions.csv")

    smallprint.review(shared, marked(shared, "ann", {ONE: {"decision": "dismissed", "note": "in the notice"}}))
    assert smallprint.review(shared, bob) == 2
    assert decided(shared, ONE) == ("dismissed", "in the notice | call them")
    smallprint.report(shared)
    reader.step(page.reload)
    assert not page.locator("#unsaved").is_visible()
