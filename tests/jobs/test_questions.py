"""A researcher's way from a search to a published share, on a small fictional lake."""

import csv
import json
import shutil
import tomllib
from itertools import groupby
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

import smallprint
from smallprint import SmallprintError
from smallprint.cli import cli
from smallprint.conf.settings import fingerprint
from smallprint.jobs.questions import job
from smallprint.lake.schemas import CACHES, PASSAGE_VECTORS, SEARCH_INDEX
from smallprint.lake.writer import writing
from smallprint.udfs.questions import asker
from tests.in_process import in_process  # noqa: F401
from tests.policies import ASKED, TEXT, stray_files

ADMITS = "We use the photos that you upload to {} to train our artificial intelligence models."
DENIES = "We do not use your content to train artificial intelligence models."
NEAR = "Our staff at {} are trained to keep your information safe."
POINTER = "California residents: please see our California Privacy Notice for more about your rights under the CCPA."
SITES = ["alder", "birch", "cedar", "damson", "elder", "fir"]
LATER = [ADMITS, ADMITS, ADMITS, DENIES, NEAR, POINTER]


@pytest.fixture(scope="module")
def asked(in_process, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("asked")
    (folder / "questions.toml").write_text(ASKED)
    rows = [
        {"site": f"{site}.example", "date": f"{year}-06-01", "text": f"{TEXT}\n\n{more.format(site.title())}"}
        | {"sector": "ab"[number % 2]}
        for number, site in enumerate(SITES)
        for year, more in ((2023, NEAR), (2024, LATER[number]))
    ]
    (folder / "policies.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = {"model": "fast", "tasks": "mandates", "period": "year", "by": "sector"}
    smallprint.scan(folder / "policies.jsonl", folder / "lake", questions=folder / "questions.toml", **options)
    return folder


@pytest.fixture(autouse=True)
def copy(asked, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(asked, tmp_path / "copy"))


def run(*words):
    result = CliRunner().invoke(cli, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def rows(table, **wanted):
    found = smallprint.open_lake("lake").table(table).to_pylist()
    return [row for row in found if wanted.items() <= row.items()]


def saying_yes():
    return sorted(row["site"].partition(".")[0] for row in rows("findings", law="questions", verdict="found"))


def fill(sheet, answer_of):
    with Path(sheet).open(encoding="utf-8-sig", newline="") as file:
        marked = [row | {"answer": answer_of(row)} for row in csv.DictReader(file)]
    save(sheet, marked)
    return marked


def save(sheet, marked):
    with Path(sheet).open("w", encoding="utf-16", newline="") as file:  # As Excel saves "Unicode text".
        writer = csv.DictWriter(file, list(marked[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(marked)


def rewrite(sheet, change):
    with Path(sheet).open(encoding="utf-16", newline="") as file:
        changed = list(map(change, csv.DictReader(file, delimiter="\t")))
    save(sheet, changed)


def truly(row):
    return "Yes" if "photos that you upload" in Path(row["file"]).read_text() else "no"


def test_a_question_has_findings_trends_and_changes_but_no_leads():
    assert saying_yes() == SITES[:3]
    assert rows("findings", law="questions", site="alder.example", verdict="found")[0]["quote"] == ADMITS.format(
        "Alder"
    )
    assert {row["verdict"] for row in rows("findings", law="questions")} == {"found", "not_found"}
    assert len(rows("findings", law="ccpa")) == 12 * 15
    assert {row["period"]: row["share"] for row in rows("trends", mandate="trains_ai")} == {"2023": 0, "2024": 0.5}
    assert [row["change"] for row in rows("changes", mandate="trains_ai")] == ["added"] * 3
    assert rows("leads") and not rows("leads", law="questions")
    assert "train AI models?" in Path("lake/report/index.html").read_text()
    compared = smallprint.diff_site("lake", "alder.example")["mandates"]
    assert [row["mandate"] for row in compared if row["change"]] == ["trains_ai"]


def test_a_questions_statements_stay_apart_from_the_bundled_topic_of_that_name():
    asked = rows("statements", task="question-trains_ai")
    assert {row["topic"] for row in asked} == {"question.trains_ai"}
    assert [row["stance"] for row in asked].count("affirms") == 3
    assert rows("statements", topic="trains_ai", task="mandates")


def test_check_gives_the_lakes_answers():
    checked = smallprint.check("policies.jsonl", model="fast", tasks="practices", questions="questions.toml")
    answers = {(each["text_id"], each["disclosures"][-1]["score"]) for each in checked}
    assert answers == {(row["text_id"], row["score"]) for row in rows("disclosures", label="trains_ai")}


def test_a_rulebook_may_ask_for_a_question():
    rule = 'name = "House"\nlaw = "house"\ncitation = "7"\nin_force_from = 2020-01-01\n[[rules]]\nmandate = "trains_ai"'
    Path("house.toml").write_text(rule)
    smallprint.audit("lake", rules="house.toml")
    assert len(rows("findings", law="house", verdict="found")) == 3
    assert "damson.example" in {row["site"] for row in rows("leads", law="house")}


def test_an_edited_question_keeps_the_model_and_reads_no_passage_again(monkeypatch):
    before = smallprint.open_lake("lake").manifest.models
    Path("questions.toml").write_text(ASKED.replace("no = [", 'no = ["Cookies are small files.",'))
    encoded, encode = [], asker._encoded
    monkeypatch.setattr(asker, "_encoded", lambda part: encoded.append(part) or encode(part))
    lake = smallprint.annotate("lake", questions="questions.toml")
    assert "Cookies are small files." in encoded
    assert not [part for part in encoded if "photos that you" in part]
    assert lake.manifest.model == before["mandates"]
    assert lake.models == sorted(lake.manifest.models.values()) != sorted(before.values())
    assert smallprint.status("lake").next_step == "audit"
    assert not stray_files(lake)


def test_later_texts_are_asked_the_lakes_questions_until_those_are_taken_away():
    Path("gorse.example").mkdir()
    Path("gorse.example/2024-07-01.txt").write_text(f"{TEXT}\n\n{ADMITS.format('Gorse')}")
    smallprint.scan("gorse.example", "lake", model="fast", tasks="mandates", layout="{site}/{date}")
    assert saying_yes() == [*SITES[:3], "gorse"]
    smallprint.annotate("lake", questions="none")
    smallprint.audit("lake")
    assert not rows("findings", law="questions") and not rows("disclosures", label="trains_ai")


def test_a_text_that_a_stopped_run_did_not_ask_is_not_assessed():
    with writing("lake") as lake:
        job.set_questions(lake, {"again": lake.manifest.questions["trains_ai"]})
    assert smallprint.status("lake").next_step == "annotate"
    smallprint.audit("lake")
    assert {row["verdict"] for row in rows("findings", law="questions")} == {"not_assessed"}


def test_search_goes_by_meaning_and_folds_a_template_but_not_its_denial():
    first, second = smallprint.search("lake", "AI training on user photographs", count=2)
    assert (first["text"], first["documents"], first["sites"]) == (ADMITS.format(first["site"][:-8].title()), 3, 3)
    assert (second["text"], second["site"], str(second["captured_at"])) == (DENIES, "damson.example", "2024-06-01")
    assert "damson.example, 2024-06-01\n" in run("search", "lake", "train", "AI").stdout
    with pytest.raises(SmallprintError, match="no English word that tells"):
        smallprint.search("lake", "of the ...")


def test_search_works_while_a_run_holds_the_lake():
    with writing("lake") as lake:
        assert smallprint.search("lake", "staff training")[0]["sites"] == 6
        assert not lake.files(SEARCH_INDEX)


def test_a_forgotten_site_leaves_the_caches_and_damaged_ones_are_made_again():
    def cached():
        lake = smallprint.open_lake("lake")
        return [set(lake.read(cache, ["text_id"])["text_id"].to_pylist()) for cache in CACHES]

    smallprint.search("lake", "train AI")
    (text_id,) = {row["text_id"] for row in rows("findings", site="alder.example", law="questions", verdict="found")}
    assert all(text_id in texts for texts in cached())
    smallprint.forget("lake", site="alder.example")
    assert all(texts and text_id not in texts for texts in cached())
    for file in smallprint.open_lake("lake").manifest.files:
        if file.table in (PASSAGE_VECTORS.name, SEARCH_INDEX.name) or "question-" in file.name:
            Path("lake", file.name).unlink()
    assert not smallprint.repair("lake").left
    assert saying_yes() == SITES[1:3]
    assert smallprint.search("lake", "train AI on photos")[0]["sites"] == 2


def test_marks_go_into_the_file_and_change_the_answers():
    run("unsure", "lake", "trains_ai", "--to", "unsure.xlsx")
    book = openpyxl.load_workbook("unsure.xlsx")
    for answer, passage, *_ in book.active.iter_rows(min_row=2):
        answer.value = {DENIES: True, ADMITS.format("Alder"): " No "}.get(passage.value)
    book.save("unsure.xlsx")
    with pytest.raises(SmallprintError, match="has been edited"):
        smallprint.unsure("lake", "trains_ai", "unsure.xlsx")
    assert [smallprint.mark("questions.toml", "unsure.xlsx") for _ in range(2)] == [2, 0]
    assert Path("questions.toml").read_text().startswith(ASKED)
    smallprint.annotate("lake", questions="questions.toml")
    smallprint.audit("lake")
    assert "damson" in saying_yes() and "alder" not in saying_yes()
    smallprint.unsure("lake", "trains_ai", "more.csv")
    assert DENIES not in Path("more.csv").read_text()


def test_any_passage_survives_the_file_and_a_bad_sheet_changes_nothing():
    passage = '=We "train" \\ AI’s \x7f [[models]] 🙂'
    Path("sheet.csv").write_text(f'label,passage,answer\ntrains_ai,"{passage.replace(chr(34), chr(34) * 2)}",y\n')
    assert smallprint.mark("questions.toml", "sheet.csv") == 1
    kept = Path("questions.toml").read_text()
    assert tomllib.loads(kept)["trains_ai"]["marked"][0]["passage"].split() == passage.replace("\x7f", "").split()
    for row, cause in (
        ("trains_ai,Other,maybe", "has the answer 'maybe'"),
        ("other,Other,yes", "no question of"),
        ("trains_ai,We do not use your data to train AI models,yes", "on both sides"),
    ):
        Path("sheet.csv").write_text(f"label,passage,answer\ntrains_ai,Fine,no\n{row}\n")
        with pytest.raises(SmallprintError, match=cause):
            smallprint.mark("questions.toml", "sheet.csv")
    assert Path("questions.toml").read_text() == kept


def test_an_estimate_counts_as_trends_do_and_follows_the_marks():
    run("sample", "lake", "trains_ai", "--to", "sample.csv")
    assert "found" not in Path("sample.csv").read_text()
    fill("sample.csv", lambda row: "yes" if row["site"] == "fir.example" else truly(row))
    result = smallprint.estimate("lake", "sample.csv", to="shares.csv")
    shares = {(row["period"], row["dimension"], row["value"]): row for row in result["shares"]}
    counted = [row | {"dimension": "all", "value": ""} for row in rows("trends", mandate="trains_ai")]
    for row in counted + rows("breakdowns", mandate="trains_ai", dimension="sector"):
        ours = shares[row["period"], row["dimension"], row["value"]]
        assert (ours["sites"], ours["model_share"]) == (row["sites"], row["share"])
    assert [shares[period, "all", ""]["share"] for period in ("2023", "2024", "latest")] == [0.1667, 0.6667, 0.6667]
    assert (result["precision"]["value"], result["recall"]["value"]) == (1, 0.6)
    model = smallprint.open_lake("lake").manifest.models["question-trains_ai"]
    said = ("Of 12 captures", "12 versions from 6 sites", "7 of 9 of its negatives", "2 of the negatives are misses")
    assert all(part in result["methods"] for part in (model, *said))
    assert result["change"] == {"from": "2023", "to": "2024", "value": 0.5, "low": 0.5, "high": 0.5}
    assert smallprint.estimate("lake", "sample.csv", between=(2024, 2023))["change"]["value"] == -0.5
    with pytest.raises(SmallprintError, match="no share in 2019"):
        smallprint.estimate("lake", "sample.csv", between=(2019, 2023))
    assert len(Path("shares.csv").read_text().splitlines()) == len(shares) + 1
    assert "sector: a" in run("estimate", "lake", "sample.csv").stdout
    with pytest.raises(SmallprintError, match="has been edited"):
        smallprint.estimate("lake", "sample.csv", to="sample.csv")


def test_one_sheet_serves_many_labels_and_so_do_many_sheets():
    run("sample", "lake", "trains_ai", "L5", "--to", "both.csv", "--count", "8")
    both = fill("both.csv", lambda row: truly(row) if row["label"] == "trains_ai" else "yes")
    ids = [row["id"] for row in both]
    assert len(ids) == 16 > len(set(ids)) == len(list(groupby(ids)))
    assert all(row["passages"].count("\n\n") == 2 for row in both)
    assert all(("photos that" in row["passages"]) == (row["answer"] == "Yes") for row in both if row["label"] != "L5")
    assert all("delet" in row["passages"] for row in both if row["label"] == "L5")
    for label in ("trains_ai", "L5"):
        smallprint.sample("lake", label, f"{label}.csv", count=8)
        fill(f"{label}.csv", lambda row: truly(row) if row["label"] == "trains_ai" else "yes")
    together, apart = (smallprint.estimate("lake", each) for each in ("both.csv", ["trains_ai.csv", "L5.csv"]))
    assert together == apart
    assert [(each["counts"]["marked"], each["counts"]["skipped"]) for each in apart["labels"].values()] == [(8, 0)] * 2
    assert "more marks would narrow" in run("estimate", "lake", "both.csv").stdout


def test_two_markers_get_their_agreement_once_they_are_named():
    for sheet, answer_of in (("a.csv", truly), ("b.csv", lambda row: "y" if "fir" in row["site"] else truly(row))):
        smallprint.sample("lake", "trains_ai", sheet)
        fill(sheet, answer_of)
    assert smallprint.estimate("lake", ["a.csv", "a.csv"])["agreement"] is None
    with pytest.raises(SmallprintError, match="names under `marker`"):
        smallprint.estimate("lake", ["a.csv", "b.csv"])
    rewrite("b.csv", lambda row: row | {"marker": "Bo" * ("elder" in row["site"])})
    result = smallprint.estimate("lake", ["a.csv", "b.csv"])
    assert (result["agreement"]["agreed"], len(result["agreement"]["disputed"])) == (10, 2)
    assert "10 of the 12 that both read (Cohen's kappa 0.64)" in result["methods"]
    assert result["counts"]["false_no"] == 1


def test_a_single_mark_gives_no_share_and_an_edited_draw_is_refused():
    smallprint.sample("lake", "trains_ai", "sample.csv", count=1)
    fill("sample.csv", truly)
    result = smallprint.estimate("lake", "sample.csv")
    assert {row["share"] for row in result["shares"]} == {result["change"], result["recall"]["value"]} == {None}
    assert "fewer than two marks" in run("estimate", "lake", "sample.csv").stdout
    rewrite("sample.csv", lambda row: row | {"draw": ""})
    with pytest.raises(SmallprintError, match="how it was drawn"):
        smallprint.estimate("lake", "sample.csv")


def test_a_sheet_of_the_last_release_is_read_as_a_simple_random_sample():
    smallprint.sample("lake", "trains_ai", "sample.csv")
    drawn = sorted(fill("sample.csv", truly), key=lambda row: fingerprint(0, row["id"]))[:7]
    released = ("answer", "file", "site", "captured_at", "question", "id", "label", "law", "period", "seed")
    save("sample.csv", [{name: row[name] for name in released} for row in drawn])
    result = smallprint.estimate("lake", "sample.csv")
    assert (result["counts"]["marked"], result["counts"]["skipped"]) == (7, 0)
    assert "A simple random sample of 7 versions" in result["methods"]


def test_marks_on_another_question_of_the_same_name_correct_no_share():
    run("sample", "lake", "trains_ai", "--to", "sample.csv")
    asked = fill("sample.csv", truly)[0]["question"]
    Path("questions.toml").write_text(Path("questions.toml").read_text().replace(asked, "Does it train AI on photos?"))
    smallprint.annotate("lake", questions="questions.toml")
    smallprint.audit("lake")
    with pytest.raises(SmallprintError, match="now asks 'Does it train AI on photos"):
        smallprint.estimate("lake", "sample.csv")


def test_a_built_in_label_in_one_period_with_a_row_passed_over():
    assert smallprint.sample("lake", "L5", "sample.csv", count=4, period="2024", seed=7) == 4
    answers = iter(["yes", "", "yes", ""])
    assert "delete" in fill("sample.csv", lambda row: next(answers))[0]["question"]
    result = smallprint.estimate("lake", "sample.csv")
    assert {row["period"] for row in result["shares"]} == {"2024"}
    assert (result["counts"]["marked"], result["counts"]["skipped"]) == (2, 1)
    assert "ccpa-" in result["methods"] and "1 more were drawn and not marked" in result["methods"]
    for label, cause in (("retention", "--rules LAW"), ("nothing", "has no label")):
        with pytest.raises(SmallprintError, match=cause):
            smallprint.sample("lake", label, "other.csv")
