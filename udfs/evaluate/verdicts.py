"""How often a model's verdicts are those of whoever labelled the policies. A `partial` is neither right nor wrong."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from smallprint.conf.label import Labels
from smallprint.conf.region import load_regions
from smallprint.conf.topic import POINTER, SELLS
from smallprint.udfs.evaluate.counts import F1Counts, ratio
from smallprint.udfs.learn.examples import Judgement, LabelledText
from smallprint.udfs.reader import Reader
from smallprint.udfs.statements.description import Description

_SALE = {"yes": "yes", "none": "no"}


class VerdictScores:
    def __init__(self) -> None:
        self._policies = 0
        self._cases: dict[str, list[tuple[bool, bool, float]]] = defaultdict(list)
        self._right: dict[str, list[bool]] = defaultdict(list)
        self._denials, self._abroad = F1Counts(), F1Counts()

    def add(self, text: LabelledText, description: Description) -> None:
        self._policies += 1
        for judgement in text.judgements:
            if judgement.label == SELLS and judgement.value in _SALE:
                self._right["sells"].append(description.sale[0] == _SALE[judgement.value])
            elif judgement.label == POINTER and (judgement.evidence or description.pointer() is not None):
                self._right["pointer"].append(bool(judgement.evidence) == (description.pointer() is not None))
            elif judgement.label in description.labels and judgement.value in ("yes", "none", "no"):
                self._add_verdict(judgement, description)

    def _add_verdict(self, judgement: Judgement, description: Description) -> None:
        predicted = description.disclosure(judgement.label)
        assert predicted
        self._cases[predicted.label].append((judgement.value != "no", bool(predicted.evidence), predicted.score))
        if description.labels[predicted.label].is_date and (judgement.date or judgement.value == "no"):
            day = description.updated.day.isoformat() if description.updated else "none"
            self._right["date"].append(day.startswith(judgement.date or "none"))
        if judgement.value == "no" or not predicted.evidence:
            return
        self._denials.add({True} & {predicted.denied}, {True} & {judgement.denies})
        if judgement.is_exhaustive:
            self._right["first_evidence_hit_rate"].append(predicted.evidence[0] in judgement.evidence)
        if judgement.limited_to and predicted.regions is not None:
            is_abroad = bool(predicted.regions) and not any(
                load_regions()[each].is_in("us") for each in predicted.regions
            )
            self._abroad.add({True} & {is_abroad}, {True} & {judgement.limited_to == "abroad"})

    def figures(self) -> dict[str, Any]:
        true, predicted, probabilities = (
            np.array([case for cases in self._cases.values() for case in cases]).reshape(-1, 3).T
        )
        every = _counts(true > 0, predicted > 0)
        return {
            "policies": self._policies,
            "accuracy": every["accuracy"],
            "gap_precision": ratio(every["gaps_reported"] - every["false_alarms"], every["gaps_reported"]),
            "false_alarm_rate": ratio(every["false_alarms"], every["disclosed"]),
            "brier_score": ratio(np.square(probabilities - true).sum(), len(true)),
            **({"stated_none_f1": self._denials.f1} if self._denials.true else {}),
            **({"only_abroad_f1": self._abroad.f1} if self._abroad.true else {}),
            **{name: ratio(sum(right), len(right)) for name, right in sorted(self._right.items())},
            "by_mandate": {label: _counts(*(np.array(cases).T[:2] > 0)) for label, cases in self._cases.items()},
        }


def _counts(true: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    return {
        "policies": len(true),
        "accuracy": ratio((true == predicted).sum(), len(true)),
        "disclosed": int(true.sum()),
        "absent": int((~true).sum()),
        "gaps_reported": int((~predicted).sum()),
        "false_alarms": int((true & ~predicted).sum()),
        "gaps_missed": int((~true & predicted).sum()),
    }


def score_verdicts(reader: Reader, labels: Labels, texts: Iterable[LabelledText]) -> dict[str, dict[str, Any]]:
    """Return the figures of each set and split, over the texts that were labelled whole."""
    scores: dict[str, VerdictScores] = defaultdict(VerdictScores)
    for text in texts:
        if text.read is None and any(map(text.judgement, labels)):
            description = reader.read(text.segments).description
            assert description
            scores[f"{text.source} {text.split}"].add(text, description)
    return {name: scores[name].figures() for name in sorted(scores)}
