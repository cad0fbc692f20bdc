"""Reads the answers in sheets from `sample`, for any number of labels and markers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from smallprint.conf.errors import InputError
from smallprint.conf.questions import Questions, wording
from smallprint.conf.rules import QUESTIONS
from smallprint.jobs.questions.sample import DESIGN, recorded_rate
from smallprint.jobs.questions.sheet import answered_rows


class Draw(NamedTuple):
    """How a label's rows were drawn."""

    period: str
    seed: int
    is_stratified: bool


@dataclass
class Marks:
    """All the answers on one label."""

    law: str
    answers: dict[str, dict[str, bool]] = field(default_factory=lambda: defaultdict(dict))
    """By the policy's id, and then by the marker's name."""
    draws: dict[Draw, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    """The rate at which each draw took each of its answered policies."""

    @property
    def is_stratified(self) -> bool:
        return any(draw.is_stratified for draw in self.draws)

    def share_of_yes(self, name: str) -> float:
        """Return the share of a policy's markers who said yes, or NaN if it has none."""
        return float(np.mean(list(self.answers[name].values()))) if name in self.answers else np.nan

    def agreement(self) -> dict[str, Any] | None:
        """Return how far a policy's first two markers, by name, agree. None if no policy has two."""
        twice = {name: sorted(each.items())[:2] for name, each in self.answers.items() if len(each) > 1}
        if not twice:
            return None
        pairs = np.array([[answer for _, answer in each] for each in twice.values()])
        agrees, (first, second) = pairs[:, 0] == pairs[:, 1], pairs.mean(axis=0)
        by_chance = first * second + (1 - first) * (1 - second)
        return {
            "marked": len(pairs),
            "agreed": int(agrees.sum()),
            "kappa": round(float((agrees.mean() - by_chance) / (1 - by_chance)), 4) if by_chance < 1 else None,
            "disputed": [name for name, each in self.answers.items() if len(set(each.values())) > 1],
        }


def read_marks(sheets: Sequence[str | Path], questions: Questions) -> dict[str, Marks]:
    """Return the sheets' answers by label. A name under `marker` holds down to the next one."""
    by_label: dict[str, Marks] = {}
    for sheet in sheets:
        rows = list(answered_rows(sheet, ("id", *DESIGN)))
        marker = next(filter(None, (row.get("marker") for _, row, _ in rows)), "")
        for place, row, answer in rows:
            label, law, period, seed = (row[name].removesuffix(".0") for name in DESIGN)
            marks, rate = by_label.setdefault(label, Marks(law)), recorded_rate(row)
            if not (seed.isdecimal() and rate):
                raise InputError(f"{place} no longer says how it was drawn. Keep `id`, `seed` and `draw` as they were.")
            if law != marks.law:
                raise InputError(f"{place} is for {label} under {law}, and an earlier row under {marks.law}. Give one.")
            if law == QUESTIONS and label in questions:
                _require_same_question(place, row.get("question"), questions[label].question)
            marker = row.get("marker") or marker
            if marks.answers[row["id"]].setdefault(marker.casefold(), answer) != answer:
                raise InputError(
                    f"{place} has a policy that an earlier row answers the other way. Settle which is right, or if two "
                    "people marked it, put their names under `marker`."
                )
            marks.draws[Draw(period, int(seed), "draw" in row)][row["id"]] = rate
    if not by_label:
        raise InputError(
            f"No row of {', '.join(map(str, sheets))} has an answer. Put yes or no in the column `answer`."
        )
    return by_label


def _require_same_question(place: str, answered: str | None, asked: str) -> None:
    if answered and wording(answered) != wording(asked):
        raise InputError(
            f"{place} answers {answered!r}, but the lake now asks {asked!r}. Draw a new sample, or if both mean the "
            "same, delete the sheet's column `question`."
        )
