"""Trains the cheap models of flows and of sharing, and fits on dev what turns the encoder's marks into flows."""

from pathlib import Path
from typing import Any

import numpy as np

from smallprint.conf.lexicon import load_lexicon
from smallprint.conf.recipe import Recipe
from smallprint.jobs.datasets.tasks import Sets, training_part
from smallprint.models.folder import HMM
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.flows.hmm import Hmm
from smallprint.udfs.annotate.flows.labelled import FlowExample
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.sharing.aspects import SharingExample
from smallprint.udfs.annotate.sharing.cues import CueFinder
from smallprint.udfs.annotate.sharing.finder import SHARING_WEIGHTS
from smallprint.udfs.annotate.sharing.scorer import AspectScorer
from smallprint.udfs.learn.fit_flows import fit_thresholds
from smallprint.udfs.learn.fit_sharing import fit_aspects, fit_blend

_DATA_WEIGHT = 0.3
"""The `sharing` head's say in what names data. More suits PI-Extract, and costs PolicyIE and GKC-CI as much."""
_LEAST_PASSAGES = 200


def calibrate_flows(sets: Sets, recipe: Recipe, encoder: Encoder | None, folder: Path) -> dict[str, Any]:
    train, dev = training_part(sets), [item for splits in sets.values() for item in splits.dev]
    np.savez_compressed(folder / HMM, allow_pickle=False, **Hmm.fit(_statements(train)).arrays())
    with_head = encoder if encoder and "sharing" in encoder.heads and _passages(dev) else None
    has_sharing = len(_passages(train)) >= _LEAST_PASSAGES
    if has_sharing:
        _write_sharing(_passages(train), _passages(dev), with_head, folder)
    if not encoder:
        return {}
    data_weight = _DATA_WEIGHT if has_sharing and with_head and "piextract" in sets else 0.0
    gate, marks = fit_thresholds(_statements(dev), encoder, recipe.decision.invented_flow_rate, data_weight)
    thresholds = np.round(marks.astype(np.float64), 5).tolist()
    return {"flows": {"gate": round(gate, 5), "marks": thresholds, "data_weight": data_weight}}


def _write_sharing(
    train: list[SharingExample], dev: list[SharingExample], encoder: Encoder | None, folder: Path
) -> None:
    finder = CueFinder(load_lexicon(), Glossary(load_lexicon()))
    arrays = fit_aspects(train, finder).arrays()
    if encoder:
        arrays["blend"] = fit_blend(dev, AspectScorer.from_arrays(arrays), finder, encoder)
    np.savez_compressed(folder / SHARING_WEIGHTS, allow_pickle=False, **arrays)


def _statements(items: list[Any]) -> list[FlowExample]:
    return [item for item in items if isinstance(item, FlowExample)]


def _passages(items: list[Any]) -> list[SharingExample]:
    return [item for item in items if isinstance(item, SharingExample) and item.aspects is not None]
