"""On the public data sets."""

import shutil

import duckdb
import numpy as np
import pytest

import smallprint
from smallprint.jobs.datasets.convert.ordinary import make_ordinary
from smallprint.jobs.datasets.splits import json_lines
from smallprint.jobs.evaluate.benchmarks import BENCHMARKS
from smallprint.jobs.evaluate.questions import score_questions
from smallprint.jobs.evaluate.results import as_results
from smallprint.jobs.train.common import train_common
from smallprint.lake.storage import s3
from smallprint.udfs.questions import encoder
from tests.conftest import unpacked
from tests.jobs.test_scan import assert_same_findings
from tests.policies import all_rows

pytestmark = pytest.mark.cluster
OPTIONS = {"date": "2023-06-01", "model": "fast", "tasks": "mandates"}


def scored(name, data, model="default"):
    benchmark = BENCHMARKS[name]
    part = benchmark.read(data, "test")
    results = smallprint.check(part.inputs, model=model, **benchmark.options)
    return benchmark.score(part, as_results(results, model), model)


def test_disk_minio_and_check_agree(engines, c3pa, bucket, tmp_path):
    on_disk = smallprint.scan(c3pa / "Htmls", tmp_path / "lake", **OPTIONS)
    on_s3 = smallprint.scan(c3pa / "Htmls", f"{bucket}/lake", **OPTIONS)
    assert all_rows(on_disk) == all_rows(on_s3)
    assert_same_findings(on_disk, smallprint.check(c3pa / "Htmls", **OPTIONS))
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    database.register_filesystem(s3())
    for lake in (tmp_path, bucket):
        assert database.sql(f"SELECT count(*) FROM '{lake}/lake/findings/*=*/**/*.parquet'").fetchall() == [(350 * 15,)]


@pytest.mark.parametrize(
    ("model", "least_span_f1", "most_false_gaps"), [("fast", 0.49, 0.065), ("default", 0.555, 0.035)]
)
def test_scores_on_the_test_split(c3pa, model, least_span_f1, most_false_gaps):
    """`fast` has lower bars, since it may not learn from C3PA."""
    scores = scored("c3pa", c3pa.parent, model)
    assert scores["marked_text_kept"] >= 0.99
    assert scores["page_words_kept"] <= 0.95
    assert scores["span_f1"] >= least_span_f1
    assert scores["false_gap_rate"] <= most_false_gaps


@pytest.mark.parametrize(
    ("name", "data", "measure", "least"),
    [("opp115", "opp115", "macro_f1", 0.79), ("policyie", "flows", "word_f1", 0.7)],
)
def test_scores_of_the_other_tasks(tmp_path, name, data, measure, least):
    assert scored(name, unpacked(data, tmp_path).parent)[measure] >= least


def test_questions_that_nothing_was_trained_for(tmp_path):
    *questions, mean = score_questions(unpacked("ordinary", tmp_path).parent)
    assert [(each["policies"], each["marks"]) for each in questions] == [(100, 60)] * 5
    assert 0.8 <= mean["f1_from_examples"] < mean["f1_with_marks"]


def test_our_labels_and_the_pages_give_ordinary_back(tmp_path):
    ordinary = unpacked("ordinary", tmp_path)
    splits = {split: json_lines(ordinary / f"{split}.jsonl") for split in ("train", "dev", "test")}
    for row in (row for rows in splits.values() for row in rows):
        (tmp_path / row["origin"]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ordinary / row["file"], tmp_path / row["origin"])
    make_ordinary(tmp_path / "made", tmp_path)
    for split, rows in splits.items():
        assert json_lines(tmp_path / "made" / "ordinary" / f"{split}.jsonl") == rows


def test_training_rebuilds_the_bundled_scorer_of_questions(tmp_path):
    (name,) = train_common(unpacked("ordinary", tmp_path).parent, tmp_path / "out", "question-scorer")
    with np.load(tmp_path / "out" / name) as rebuilt:
        assert rebuilt["weights"] == pytest.approx(encoder.weights(name)["weights"], abs=0.05)
