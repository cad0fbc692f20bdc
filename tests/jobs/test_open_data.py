"""A recipe with `open_data` learns nothing from the sets that are for research, and each card says which kind it is."""

import hashlib
import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from smallprint import SmallprintError
from smallprint.conf.label import bundled_labels
from smallprint.conf.profile import Profile
from smallprint.conf.recipe import load_recipe
from smallprint.jobs.datasets.examples import import_examples
from smallprint.jobs.datasets.model_labelled import passage_hash
from smallprint.jobs.datasets.open_data import is_for_research, is_open
from smallprint.jobs.datasets.splits import json_lines, write_json_lines, write_text
from smallprint.jobs.datasets.tasks import credit_of, read_sets
from smallprint.jobs.train.job import train_model
from smallprint.jobs.train.trainers import Trainers
from smallprint.udfs.annotate.practices.labelled import PRACTICES
from tests.conftest import ROOT
from tests.jobs.test_train import label_studio_tasks, tiny_opp115  # noqa: F401
from tests.policies import CORRECT, DELETE, FAIR, TEXT

OPEN, CLOSED = "history/tosback/a.example/2020-01-01.txt", "web/policies/b.txt"
PAGE = {
    "sha256": hashlib.sha256(TEXT.encode()).hexdigest()[:16],
    "passages": [[0, 9, passage_hash(text)] for text in (DELETE, CORRECT, FAIR)],
}


@pytest.fixture
def data(tmp_path):
    """Our labels of an open page and of one for research, and a user's own export."""
    rows = [{"labels": ["L5"]}]
    for origin in (OPEN, CLOSED):
        write_text(tmp_path / "data" / origin, TEXT)
        marks = {"labels": {"L5": {"value": "yes", "evidence": [0]}}, "about": {"L5": [[0, 1]]}}
        rows.append({"origin": origin, "site": origin, "split": "train", "whole": True, "policy": True} | PAGE | marks)
    write_json_lines(tmp_path / "data/labels/disclosures.jsonl", rows)
    write_text(tmp_path / "data/label-studio/mine.json", json.dumps(label_studio_tasks()))
    return tmp_path / "data"


def test_only_research_pages_are_left_out_and_the_credit_follows(data, tmp_path):
    every, some = (
        import_examples(data, bundled_labels(), tmp_path / f"{only}.parquet", only_open=only) for only in (False, True)
    )
    names = [{text.name for text in each.texts("train", "dev")} for each in (every, some)]
    assert names[1] == names[0] - {CLOSED}
    assert len(names[1]) == len(label_studio_tasks()) + 1
    assert (every.credit.for_research, some.credit.for_research) == (True, False)
    assert ["DMOZ" in each.credit.text for each in (every, some)] == [True, False]
    assert "ToSBack" in some.credit.text
    assert "Open Terms Archive" not in some.credit.text
    with pytest.raises(SmallprintError, match="for research only"):
        import_examples(every.path, bundled_labels(), tmp_path / "again.parquet", only_open=True)


def test_another_table_is_refused_by_name(tmp_path):
    pq.write_table(pa.table({"text": ["We sell your data."]}), tmp_path / "other.parquet")
    with pytest.raises(SmallprintError, match=r"other\.parquet is no table of examples"):
        import_examples(tmp_path / "other.parquet", bundled_labels(), tmp_path / "e.parquet", only_open=True)


def test_a_run_of_wider_passages_holds_all_between_its_ends(data, tmp_path):
    examples = import_examples(data, bundled_labels(), tmp_path / "e.parquet", only_open=True)
    text = next(text for text in examples.texts("train") if text.name == OPEN)
    targets, weights = text.targets(["L5:passage", "L6:passage"])
    marked = [segment.text for segment, row in zip(text.segments, targets, strict=True) if row[0]]
    assert (marked[0], marked[-1]) == (DELETE, CORRECT)
    assert " ".join(marked) in " ".join(segment.text for segment in text.segments)
    assert weights.all()
    assert not targets[:, 1].any()


@pytest.mark.parametrize(("recipe", "kind"), [("fast", "research"), ("fast-open", "open")])
def test_a_card_says_which_kind_of_data_was_used(data, tmp_path, recipe, kind):
    trainers = Trainers(str(tmp_path / "lake"), Profile())
    model = train_model(["mandates"], data, tmp_path / "m", load_recipe(recipe), trainers, recipe_name=recipe)
    card = (model.path / "README.md").read_text()
    assert f"**Trained on {kind} data.**" in card
    assert "mine.json" in card


def test_our_practices_stand_in_for_opp115_which_then_only_scores(data, tiny_opp115):  # noqa: F811
    with pytest.raises(SmallprintError, match="no data for practices that allows any use"):
        read_sets("practices", data, only_open=True)
    row = {"origin": OPEN, "site": "a", "split": "train", "runs": [[0, 1, ["access"]]]} | PAGE
    write_json_lines(data / "labels/practices.jsonl", [{"practices": {"access": PRACTICES[3]}}, row])
    sets = read_sets("practices", data, only_open=True)
    (paragraph,) = sets["model-labelled"].train
    assert paragraph.text.startswith(DELETE)
    assert paragraph.labels.nonzero()[0].tolist() == [3]
    assert list(sets["opp115"].held_out()) == ["test"]
    assert not sets["opp115"].train
    assert not credit_of(sets).for_research
    assert credit_of(read_sets("practices", data)).for_research


@pytest.mark.parametrize("name", ["ordinary", "disclosures", "sharing", "practices"])
def test_each_labelled_page_is_of_a_corpus_whose_terms_are_known(name):
    origins = {row["origin"] for row in json_lines(ROOT / f"labels/{name}.jsonl") if "origin" in row}
    assert origins
    assert [origin for origin in origins if is_open(origin) == is_for_research(origin)] == []


@pytest.mark.parametrize(("name", "kind"), [("fast", "open"), ("default", "research")])
def test_of_the_bundled_models_only_default_names_sets_that_are_for_research(name, kind):
    folder = ROOT / "models/bundled" / name
    card = (folder / "README.md").read_text()
    credits = re.findall(r"^Trained on [\d,]+ examples.*", card, re.MULTILINE)
    closed = {"DMOZ", "C3PA", "OPP-115", "GKC-CI", "PI-Extract"}
    assert len(credits) >= 3
    assert {each for each in closed if each in " ".join(credits)} == (set() if kind == "open" else closed)
    assert f"**Trained on {kind} data.**" in card
    assert json.loads((folder / "model.json").read_text())["recipe"].get("open_data", False) == (kind == "open")
