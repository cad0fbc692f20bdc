"""Estimates from a marked sample the share of sites in each period and group, and the model's errors on the label."""

from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from smallprint.conf.errors import InputError
from smallprint.jobs.questions.marks import Draw, Marks, read_marks
from smallprint.jobs.questions.methods import methods
from smallprint.jobs.questions.population import ALL, LATEST, Population
from smallprint.jobs.runtime.progress import say
from smallprint.lake.lake import Lake
from smallprint.lake.schemas.table import flag, schema, share, whole
from smallprint.udfs.history.trends import SMALL
from smallprint.udfs.questions.intervals import (
    CHANGE_DRIFTS,
    FEWEST_MARKS,
    UNKNOWN,
    Estimate,
    Interval,
    Numbers,
    Strata,
    draw_rates,
)

SHARES = schema(
    *("label", "period", "dimension", "value", whole("sites"), whole("found"), whole("marked")),
    *(*map(share, ("model_share", "share", "low", "high")), flag("small")),
)
_CELLS = ("true_yes", "false_yes", "false_no", "true_no")
_GROUP_DRAWS = 2000
Row = dict[str, Any]


def estimate(lake: Lake, sheets: Sequence[str | Path], *, between: Sequence[str] | None, width: float) -> Row:
    """Return the corrected `shares` of all labels, their `methods`, and under `labels` the other figures of each.

    The figures of a sole label are at the top level too.
    """
    labels, shares = dict[str, Row](), list[Row]()
    for label, marks in read_marks(sheets, lake.manifest.questions).items():
        population = Population(lake, label, marks.law, {draw.period for draw in marks.draws})
        sample = _MarkedSample(population, marks)
        if not sample.is_marked.any():
            raise InputError(
                f"None of the policies marked for {label} is in {lake.storage.location}. Was the sample drawn from it?"
            )
        if gone := len(marks.answers) - int(sample.is_marked.sum()):
            say(f"estimate: {label}: {gone:,} marked policies no longer count in the lake, and are left out")
        figures: Row = {"label": label, "law": marks.law} | sample.figures(between, width)
        if skipped := figures["counts"]["skipped"]:
            say(
                f"estimate: {label}: {skipped:,} policies that come earlier in the draw than a marked one have no "
                "answer, so the sample may not be random. If the lake has grown, `smallprint sample` with the same "
                "seed lists them."
            )
        labels[label] = figures | {"methods": methods(lake, population, marks, figures)}
        shares += [{"label": label} | row for row in sample.shares()]
    paragraphs = "\n\n".join(each["methods"] for each in labels.values())
    return (labels[label] if len(labels) == 1 else {}) | {"labels": labels, "shares": shares, "methods": paragraphs}


def as_table(shares: list[Row]) -> pa.Table:
    """Return the `shares` of an estimate as a table."""
    return pa.Table.from_pylist(shares, SHARES)


class _MarkedSample:
    """One label's marks, laid over the rows of its population."""

    def __init__(self, population: Population, marks: Marks) -> None:
        self._population, self._marks = population, marks
        self._rows = {name: row for row, name in enumerate(population.ids)}
        self._answers = np.array(list(map(marks.share_of_yes, population.ids)))
        self.is_marked = ~np.isnan(self._answers)
        self._weights = self._undoing_rates()
        self._overall = Estimate(Strata.of(population.found, population.stands, self._answers, self._weights))
        self._overall_shares = self._overall.shares()

    def shares(self) -> list[Row]:
        """Return a row for each period and group that has sites, in the order of the periods."""
        periods = self._population.periods
        return sorted(self._shares_by_dimension(), key=lambda row: periods.index(row["period"]))

    def figures(self, between: Sequence[str] | None, width: float) -> Row:
        """Return all that is estimated besides the shares."""
        has_share = self._population.stands[self.is_marked].sum(axis=0) >= FEWEST_MARKS
        more = self._overall.marks_needed(width, has_share) if has_share.any() else None
        return self._errors() | {
            "change": self._change(between, list(compress(self._population.periods, has_share))),
            "agreement": self._marks.agreement(),
            "more_marks": {"width": width, "count": more},
        }

    def _shares_by_dimension(self) -> Iterator[Row]:
        population = self._population
        for dimension, values, groups in population.dimensions():
            strata = Strata.of(population.found, population.stands, self._answers, self._weights, groups)
            fitted = None if dimension == ALL else Estimate(strata, draws=_GROUP_DRAWS)
            for group, value in enumerate(values):
                own = strata.group == group
                counted = np.stack([strata.size[own], strata.size[own] * strata.found[own], strata.marked[own]])
                counts = (counted @ strata.stands[own]).astype(int)
                drawn = fitted.shares(group) if fitted and counts[2].max() >= FEWEST_MARKS else self._overall_shares
                for at, (sites, found, marked) in enumerate(counts.T.tolist()):
                    if sites:
                        interval = Interval.of(drawn[at]) if marked >= FEWEST_MARKS else UNKNOWN
                        cell = (population.periods[at], dimension, value, sites, found, marked, round(found / sites, 4))
                        yield dict(zip(SHARES.names[1:], (*cell, *interval, marked < min(SMALL, sites)), strict=True))

    def _errors(self) -> Row:
        """Return the confusion matrix of the marks, and the precision and recall that follow for the whole lake."""
        found = self._population.found
        positives, negatives = (self._answers[self.is_marked & side] for side in (found, ~found))
        drawn = self._overall.true_positives_and_misses()
        right, missed = (round(np.median(each)) for each in drawn)
        cells = (positives.sum(), (1 - positives).sum(), negatives.sum(), (1 - negatives).sum())
        counts = {
            **{"sites": len(found), "found": int(found.sum())},
            **{name: int(each) if each % 1 == 0 else round(each, 2) for name, each in zip(_CELLS, cells, strict=True)},
            **{"marked": int(self.is_marked.sum()), "skipped": self._skipped()},
            **{"estimated_true_yes": right, "estimated_false_no": missed},
        }
        precision = recall = UNKNOWN
        if min(len(positives), len(negatives)) >= FEWEST_MARKS and right + missed:
            precision = Interval.of(drawn[0] / found.sum(), right / int(found.sum()))
            recall = Interval.of(drawn[0] / np.maximum(drawn[0] + drawn[1], 1), right / (right + missed))
        return {"counts": counts, "precision": precision._asdict(), "recall": recall._asdict()}

    def _change(self, between: Sequence[str] | None, with_share: list[str]) -> Row | None:
        """Return the change in the share between two periods. By default they are the first and last that have one."""
        if unknown := [each for each in between or () if each not in with_share]:
            label, known = self._population.rule.mandate, ", ".join(with_share) or "none"
            raise InputError(f"The marks give {label} no share in {unknown[0]}. The periods that have one: {known}.")
        if len(periods := between or [each for each in with_share if each != LATEST]) < 2:
            return None
        ends = [self._population.periods.index(periods[at]) for at in (0, -1)]
        before, after = Estimate(self._overall.strata, drifts=CHANGE_DRIFTS).shares()[ends]
        change = Interval.of(after - before, np.diff(np.median(self._overall_shares[ends], axis=1)).item())
        return {"from": periods[0], "to": periods[-1]} | change._asdict()

    def _rates(self) -> Iterator[tuple[Draw, list[int], Numbers]]:
        """Yield each draw that still has marked rows in the lake, with those rows and the rate of each."""
        for draw, rates in self._marks.draws.items():
            if names := [name for name in rates if name in self._rows]:
                yield draw, [self._rows[name] for name in names], np.array([rates[name] for name in names])

    def _undoing_rates(self) -> Numbers:
        """Return each row's weight. All are 1, unless the model has changed its answers since a stratified draw."""
        weights = np.ones(len(self._rows))
        for _, rows, rates in self._rates():
            found = self._population.found[rows]
            for side in np.unique(found):
                inverse = 1 / rates[found == side]
                # They add up to the effective size of the sample.
                weights[np.compress(found == side, rows)] = inverse * inverse.sum() / (inverse @ inverse)
        return weights

    def _skipped(self) -> int:
        """Return how many policies have no answer although they come before a marked one in a draw."""
        population, skipped = self._population, np.zeros(len(self._rows), bool)
        for draw, rows, recorded in self._rates():
            drawn_from = population.stands[:, [draw.period in (ALL, each) for each in population.periods]].any(axis=1)
            rates = np.ones(len(drawn_from))
            rates[drawn_from] = draw_rates(population.found[drawn_from])
            if not np.allclose(rates[rows], recorded, rtol=0, atol=1e-3):  # Only the lowest rate is still certain.
                rates[:], rates[rows] = 1, recorded
            turns = population.turns(draw.seed, rates)
            skipped |= drawn_from & (turns < turns[rows].max()) & ~self.is_marked
        return int(skipped.sum())
