"""Scores a model's disclosures on one labelled set."""

from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.conf.label import bundled_labels
from smallprint.jobs.datasets.c3pa import C3pa
from smallprint.jobs.datasets.label_studio import marked_policies
from smallprint.jobs.datasets.ordinary import is_ordinary, read_ordinary
from smallprint.models.folder import ModelFolder
from smallprint.udfs.evaluate.passages import score_tagger
from smallprint.udfs.evaluate.verdicts import score_verdicts
from smallprint.udfs.reader import Reader


def evaluate_disclosures(model: ModelFolder, data: Path, split: str) -> dict[str, Any]:
    if not data.exists():
        raise InputError(f"{data} does not exist. `smallprint datasets c3pa` gets the public data.")
    reader, labels = Reader.of(model, "mandates"), bundled_labels() | model.labels
    if is_ordinary(data):
        scores = list(score_verdicts(reader, model.labels, read_ordinary(data, labels, [split])).values())
    else:
        policies = C3pa(data).policies(split) if data.is_dir() else marked_policies(data, labels)
        scores = [score_tagger(reader, policies)] if policies else []
    if not scores:
        raise InputError(f"{data} has no labelled policies for {split}.")
    return scores[0]
