"""The steps of training for disclosures. Each streams the table of examples."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from smallprint.conf.errors import InputError
from smallprint.conf.label import Labels
from smallprint.conf.recipe import Recipe
from smallprint.jobs.datasets.examples import Examples
from smallprint.models.folder import NGRAMS, ModelFolder
from smallprint.udfs.annotate.disclosures.tagger import Scorers, scorer_logits
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.learn.fit_decision import fit_decider, fit_passage_tagger
from smallprint.udfs.learn.fit_segments import SegmentFitter, learnable_columns
from smallprint.udfs.learn.targets.mandates import TargetedText
from smallprint.udfs.text.ngrams import Floats

_FEWEST_POLICIES = 5
_WEIGHT_STEP = np.float32(1 / 64)


class DisclosureTraining:
    def __init__(self, examples: Examples, labels: Labels, recipe: Recipe) -> None:
        self._examples, self._recipe = examples, recipe
        groups = [{text.group for text in examples.policies(split)} for split in ("train", "dev")]
        if len(groups[0] | groups[1]) < _FEWEST_POLICIES or not all(groups):
            raise InputError(
                f"There are too few labelled policies: training needs {_FEWEST_POLICIES}, in train and dev."
            )
        self.columns = learnable_columns(examples.policies("train"), labels)
        self._labels = {name: label for name, label in labels.items() if name in self.columns}
        if not self._labels:
            raise InputError("The examples hold no passage of any defined label. --labels defines your own.")

    @property
    def about(self) -> dict[str, Any]:
        """The labels and output columns, for `model.json`."""
        return {"labels": msgspec.to_builtins(list(self._labels.values())), "columns": self.columns}

    @cached_property
    def _fitter(self) -> SegmentFitter:
        assert self._recipe.ngrams
        return SegmentFitter(self._examples.policies("train"), self.columns, self._recipe.ngrams)

    @cached_property
    def _held_out_logits(self) -> list[Floats]:
        return self._fitter.held_out_logits()

    def _cross_validated(self) -> Iterator[tuple[LabelledText, Floats]]:
        return zip(self._examples.policies("train"), self._held_out_logits, strict=True)

    def targeted_texts(self) -> list[TargetedText]:
        """Return the training policies with their targets, for the encoder to learn from."""
        if self._recipe.ngrams and self._recipe.encoder and self._recipe.encoder.mandate_words:
            return [TargetedText.of(text, self.columns, logits) for text, logits in self._cross_validated()]
        return [TargetedText.of(text, self.columns, None) for text in self._examples.policies("train")]

    def write_ngrams(self, folder: Path) -> None:
        if self._recipe.ngrams:
            scorer = self._fitter.scorer()
            # Most weights round to zero, which makes the file a fifth of the size.
            scorer.weights = np.round(scorer.weights / _WEIGHT_STEP) * _WEIGHT_STEP + np.float32(0)
            np.savez_compressed(folder / NGRAMS, allow_pickle=False, **scorer.arrays())

    def calibrate(self, model: ModelFolder, encoder: Encoder | None) -> dict[str, Any]:
        """Fit the decision layers on texts that the scorers never saw, and return them for `model.json`."""
        scorers = Scorers(model)
        unseen = []
        for text in self._examples.policies("dev"):
            (by_ngrams,) = scorers.by_ngrams([text.segments])
            promising = [scorers.promising(text.segments, by_ngrams)]
            encoded = next(encoder.encode([text.segments], ["mandates"], promising)) if encoder else None
            unseen.append((text, scorer_logits(by_ngrams, encoded)))
        more = []
        if self._recipe.ngrams:
            # The n-grams stand in for the encoder here, as they do in a window that is skimmed.
            copies = 2 if encoder else 1
            more = [(text, [logits] * copies) for text, logits in self._cross_validated() if text.read is None]
        return {
            "decision": fit_decider(unseen + more, self.columns, self._labels, self._recipe.decision).to_json(),
            "passages": fit_passage_tagger(unseen if encoder else unseen + more, self.columns, self._labels).to_json(),
        }
