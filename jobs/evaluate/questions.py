"""Scores five questions that nothing bundled was trained for, by policy: from examples alone, and with marks.

The marks are the 60 passages that each question was least sure of in the training policies of `ordinary`. None of the
policies that are scored is among those.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from smallprint.conf.questions import Mark, Questions, load_questions, wording
from smallprint.conf.settings import fingerprint
from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.our_labels import LABELS
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.evaluate.counts import F1Counts, ratio
from smallprint.udfs.questions.asker import answers
from smallprint.udfs.questions.passages import passages_of
from smallprint.udfs.text.segment import Segment

_FOLDER = LABELS / "questions"


def score_questions(data: Path) -> Iterator[dict[str, Any]]:
    """Yield a row of scores for each question, and one for their mean."""
    require_datasets(["ordinary"], data)
    questions, folder = load_questions(_FOLDER / "held-out.toml"), data / "ordinary"
    policies = [(segments, row["yes"]) for segments, row in _labelled("held-out-policies.jsonl", folder)]
    marked = _with_marks(questions, folder)
    by_measure = {"f1_from_examples": _counts(questions, policies), "f1_with_marks": _counts(marked, policies)}
    for name, question in marked.items():
        about = {"question": name, "policies": len(policies), "say_yes": by_measure["f1_with_marks"][name].true}
        yield about | {"marks": len(question.marked)} | {key: each[name].f1 for key, each in by_measure.items()}
    means = {key: ratio(sum(counts.f1 for counts in each.values()), len(each)) for key, each in by_measure.items()}
    yield {"question": "mean"} | means


def _labelled(name: str, folder: Path) -> Iterator[tuple[list[Segment], dict[str, Any]]]:
    rows = (row for row in json_lines(_FOLDER / name) if (folder / row["file"]).is_file())
    return ((page_segments(folder / row["file"]), row) for row in rows)


def _with_marks(questions: Questions, folder: Path) -> Questions:
    marks: dict[str, list[Mark]] = {name: [] for name in questions}
    for segments, page in _labelled("held-out-marks.jsonl", folder):
        by_hash = {fingerprint(wording(each.whole), length=8): each.whole for each in passages_of(segments)}
        for name, marked in page["answers"].items():
            marks[name] += [Mark(passage=by_hash[key], answer=marked[key]) for key in marked if key in by_hash]
    return {name: msgspec.structs.replace(each, marked=tuple(marks[name])) for name, each in questions.items()}


def _counts(questions: Questions, policies: list[tuple[list[Segment], list[str]]]) -> dict[str, F1Counts]:
    counts = {name: F1Counts() for name in questions}
    for segments, says_yes in policies:
        for name, answer in zip(questions, answers(questions, segments), strict=True):
            counts[name].add({name} if answer.evidence else set(), {name} & set(says_yes))
    return counts
