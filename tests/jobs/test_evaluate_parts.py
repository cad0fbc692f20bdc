"""`evaluate gates` and `evaluate history`, on fictional pages that stand where the samples name real ones."""

import hashlib
import json

import pytest
from click.testing import CliRunner

from smallprint import SmallprintError
from smallprint.cli.evaluate import evaluate
from smallprint.jobs.datasets.splits import write_text
from smallprint.udfs.text.words import words
from tests.policies import DELETE, TEXT


def run(name, data, *more):
    return CliRunner().invoke(evaluate, [name, "--data", str(data), *more], catch_exceptions=False).stdout


@pytest.fixture
def data(tmp_path):
    for folder in "c3pa/Annotations c3pa/Htmls web/policies pages/other-terms history/tosback".split():
        (tmp_path / folder).mkdir(parents=True)
    return tmp_path


@pytest.mark.parametrize(("name", "cure"), [("gates", "history"), ("history", "history"), ("questions", "ordinary")])
def test_a_missing_set_is_named_with_the_way_to_get_it(data, name, cure):
    with pytest.raises(SmallprintError, match=f"`smallprint datasets {cure} --to"):
        run(name, data)


def test_the_gates_errors_are_counted_and_named(data):
    no_policy = "history/open-terms-archive/Wix/2014-09-30.md"
    for path in (no_policy, "history/open-terms-archive/thomsonreuters.com/2020-12-08.md"):
        write_text(data / path, TEXT)
    write_text(data / "history/tosback/cnn.com/2014-06-07.txt", "404 Not Found")
    policies, others = json.loads(run("gates", data, "--json"))
    assert (policies["should"], policies["right"], policies["of"]) == ("pass", 1, 2)
    assert (others["should"], others["right"], others["wrong"]) == ("stop", 0, {no_policy: "passes"})
    assert no_policy not in run("gates", data)


def test_changes_and_edits_are_scored_against_their_samples(data, monkeypatch):
    for site in ("Parler", "Teads"):
        write_text(data / f"history/open-terms-archive/{site}/2024-04-01.txt", TEXT)
        later = TEXT.replace(f"{DELETE}\n\n", "").replace("March 4", "May 2")
        write_text(data / f"history/open-terms-archive/{site}/2024-06-01.txt", later)
    revision = {"site": "open-terms-archive/Parler", "after": "2024-06-01"}
    removal = revision | {"subject": "L5", "change": "removed", "direction": "worse", "model_label": "real"}
    key = hashlib.sha256(f"-{' '.join(words(DELETE))}".encode()).hexdigest()[:10]
    samples = {
        "samples/changes.csv": [removal],
        "samples/edits.csv": [revision | {"passages": each} for each in (key, "0")],
    }
    monkeypatch.setattr("smallprint.jobs.evaluate.changes.listed", samples.get)
    figures = json.loads(run("history", data, "--model", "fast", "--json"))
    assert [figures[name] for name in ("sites", "firm_changes", "removed_labelled", "removed_real")] == [2, 2, 1, 1]
    assert (figures["changes_that_matter"], figures["among_the_first_eight_edits"]) == (2, 1)
