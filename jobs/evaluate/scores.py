"""Scores a model as a scan would load it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from smallprint.jobs.datasets.c3pa import C3pa, is_c3pa
from smallprint.jobs.datasets.examples import Examples
from smallprint.jobs.datasets.tasks import Sets
from smallprint.models.folder import ModelFolder
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.practices.labelled import PRACTICES, LabelledParagraph
from smallprint.udfs.annotate.roles.labeller import RoleLabeller
from smallprint.udfs.annotate.sharing.aspects import SharingExample
from smallprint.udfs.evaluate.flows import score_flows
from smallprint.udfs.evaluate.passages import score_tagger
from smallprint.udfs.evaluate.practices import score_practices
from smallprint.udfs.evaluate.roles import score_roles
from smallprint.udfs.evaluate.sharing import score_directions
from smallprint.udfs.evaluate.verdicts import score_verdicts
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.segment import Segment, sentences


def score_task(task: str, model: ModelFolder, sets: Sets, *, threads: int) -> dict[str, dict[str, Any]]:
    """Return the figures of each held-out split. Where the task has several sets, the key names the set too."""
    score = scorer(task, model, threads=threads)
    return {
        f"{name} {split}" if len(sets) > 1 else split: score(items)
        for name, splits in sets.items()
        for split, items in splits.held_out().items()
        if is_scored(items)
    }


def is_scored(items: Sequence[Any]) -> bool:
    """Return False for sharing examples with no spans. Those serve training, and are measured on whole policies."""
    return not isinstance(items[0], SharingExample) or bool(items[0].spans)


def score_disclosures(model: ModelFolder, examples: Examples, data: Path, *, threads: int) -> dict[str, dict[str, Any]]:
    """Return the figures of each set and split. C3PA is read again, to compare with each of its students."""
    reader = Reader.of(model, "mandates", threads=threads)
    scores = score_verdicts(reader, model.labels, examples.policies("dev", "test"))
    for folder in filter(is_c3pa, (data, data / "c3pa")):
        held_out = {split: C3pa(folder).policies(split) for split in ("dev", "test")}
        scores |= {f"c3pa {split}": score_tagger(reader, each) for split, each in held_out.items() if each}
    return scores


def scorer(task: str, model: ModelFolder, *, threads: int) -> Callable[[Sequence[Any]], dict[str, Any]]:
    """Return a function that scores the model on labelled items of the task."""
    if task == "roles":
        encoder = Encoder(model, threads=threads) if model.manifest.get("encoder") else None
        return partial(score_roles, RoleLabeller(model, encoder))
    reader = Reader.of(model, task, threads=threads)
    if task == "flows":
        return partial(_score_flows, partial(flows_of, reader))
    return partial(score_tagger, reader) if task == "mandates" else partial(_score_practices, reader)


def flows_of(reader: Reader, text: str) -> list[dict[str, Any]]:
    return reader.read([Segment(part, "", "paragraph", 0) for part in sentences(" ".join(text.split()))]).flows


def _score_flows(find: Callable[[str], list[dict[str, Any]]], items: Sequence[Any]) -> dict[str, Any]:
    return score_directions(find, items) if items and isinstance(items[0], SharingExample) else score_flows(find, items)


def _score_practices(reader: Reader, paragraphs: Sequence[LabelledParagraph]) -> dict[str, Any]:
    found = [{label.label for label in reader.read(paragraph.segments()).practices} for paragraph in paragraphs]
    predicted = np.array([[practice in own for practice in PRACTICES] for own in found])
    return score_practices(predicted, np.stack([paragraph.labels for paragraph in paragraphs]) > 0)
