"""Estimates from a marked sample the share of sites in each period and group, and the model's errors on the label."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from smallprint.conf.errors import InputError
from smallprint.conf.questions import Questions, latest_marks, wording
from smallprint.conf.rules import QUESTIONS
from smallprint.jobs.questions.population import ALL, LATEST, Population
from smallprint.jobs.questions.sample import DESIGN
from smallprint.jobs.questions.sheet import answered_rows
from smallprint.jobs.runtime.progress import say
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import QUESTION_TASK
from smallprint.lake.schemas.table import flag, schema, share, whole
from smallprint.udfs.history.trends import SMALL
from smallprint.udfs.questions.intervals import Estimate, Interval, SampleCounts

SHARES = schema(
    *("label", "period", "dimension", "value", whole("sites"), whole("found"), whole("marked")),
    *(*map(share, ("model_share", "share", "low", "high")), flag("small")),
)


def estimate(lake: Lake, sheets: Sequence[str | Path]) -> dict[str, Any]:
    """Return the corrected shares, the model's precision and recall, and a methods paragraph for a paper."""
    (label, law, period, seed), marks = _read_marks(sheets, lake.manifest.questions)
    population = Population(lake, label, law, period)
    is_marked = np.array([each in marks for each in population.ids])
    answers = np.array([marks.get(each, False) for each in population.ids])
    if not is_marked.any():
        raise InputError(f"None of the marked policies is in {lake.storage.location}. Was the sample drawn from it?")
    if gone := len(marks) - int(is_marked.sum()):
        say(f"estimate: {gone:,} marked policies no longer count in the lake, and are left out")
    skipped = int(np.flatnonzero(is_marked[population.drawn(int(seed))])[-1] + 1 - is_marked.sum())
    if skipped:
        say(
            f"estimate: {skipped:,} policies that come earlier in the draw than a marked one have no answer, so the "
            "sample may not be random. If the lake has grown, `smallprint sample` with the same seed lists them."
        )
    shares = []
    for name, dimension, value, rows in population.cells():
        counts = SampleCounts.of(population.found[rows], is_marked[rows], answers[rows])
        cell = (label, name, dimension, value, counts.sites, counts.found, counts.marked)
        figures = (round(counts.found / counts.sites, 4), *Estimate(counts).share, counts.marked < SMALL)
        shares.append(dict(zip(SHARES.names, cell + figures, strict=True)))
    counts = SampleCounts.of(population.found, is_marked, answers)
    overall = Estimate(counts)
    methods = (
        _describe_corpus(lake, population, period),
        _describe_model(lake, population),
        _describe_sample(counts, seed, skipped),
    )
    return {
        "label": label,
        "law": law,
        "counts": counts._asdict() | {"marked": counts.marked, "skipped": skipped},
        "precision": overall.precision._asdict(),
        "recall": overall.recall._asdict(),
        "shares": shares,
        "methods": " ".join(methods),
    }


def as_table(shares: list[dict[str, Any]]) -> pa.Table:
    """Return the `shares` of an estimate as a table."""
    return pa.Table.from_pylist(shares, SHARES)


def _read_marks(sheets: Sequence[str | Path], questions: Questions) -> tuple[tuple[str, ...], dict[str, bool]]:
    """Return the sheets' common values of the `DESIGN` columns, and the answer for each policy's id."""
    design, marks = None, dict[str, bool]()
    for sheet in sheets:
        for place, row, answer in answered_rows(sheet, ("id", *DESIGN)):
            drawn = tuple(row[name].removesuffix(".0") for name in DESIGN)
            if not drawn[-1].isdigit() or drawn != (design := design or drawn):
                raise InputError(
                    f"{place} is of another draw than the first row. Keep {', '.join(DESIGN)} as they were."
                )
            asked = questions.get(row["label"]) if row["law"] == QUESTIONS else None
            if asked and wording(row.get("question") or asked.question) != wording(asked.question):
                raise InputError(
                    f"{place} answers {row['question']!r}, but the lake now asks {asked.question!r}. Draw a new "
                    "sample, or if both mean the same, delete the sheet's column `question`."
                )
            if marks.setdefault(row["id"], answer) != answer:
                raise InputError(
                    f"{place} has a policy that an earlier row answers the other way. Settle which is right."
                )
    if not design:
        raise InputError(
            f"No row of {', '.join(map(str, sheets))} has an answer. Put yes or no in the column `answer`."
        )
    return design, marks


def _describe_corpus(lake: Lake, population: Population, period: str) -> str:
    """Return the methods paragraph's sentences on which policies were counted."""
    history, days = lake.manifest.history, sorted(filter(None, population.days))
    captured = f", captured from {days[0]} to {days[-1]}" if days else ""
    said = [
        f"We analysed {len(population.sites):,} captures of the privacy policies of {len(set(population.sites)):,} "
        f"sites{captured}, with smallprint {version('smallprint')}."
    ]
    if population.unassessed:
        said.append(f"A further {population.unassessed:,} could not be assessed, and were left out.")
    if period == LATEST or not days:
        said.append("Each site counts at its latest capture.")
    else:
        when = f"each {history.period}" if period == ALL else period
        said.append(f"A site counts as it stood at the end of {when}, and a capture for {history.standing_days} days.")
    return " ".join(said)


def _describe_model(lake: Lake, population: Population) -> str:
    """Return the methods paragraph's sentences on the model and what it was asked."""
    manifest, rules, label = lake.manifest, population.rules, population.rule.mandate
    judged = "" if rules.law == QUESTIONS else f" Verdicts follow the rules of the {rules.name} ({rules.id})."
    if not (question := manifest.questions.get(label)):
        return (
            f'The model {manifest.model} read each for the label {label}: "{manifest.labels[label].definition}"{judged}'
        )
    marks = f", and {len(latest_marks(question)):,} marked passages" * bool(question.marked)
    return (
        f'Each was asked "{question.question}" by a classifier ({manifest.models[QUESTION_TASK + label]}) over the '
        f"sentence vectors of all-MiniLM-L6-v2, made from {len(question.yes)} example sentences that say yes and "
        f"{len(question.no)} that say no{marks}.{judged}"
    )


def _describe_sample(counts: SampleCounts, seed: str, skipped: int) -> str:
    """Return the methods paragraph's sentences on the sample and the estimator."""
    estimate = Estimate(counts)
    passed_over = f"; {skipped:,} more were drawn and not marked" * bool(skipped)
    return (
        f"A simple random sample of {counts.marked:,} captures (seed {seed}{passed_over}) was marked from the texts. "
        f"The marks bore out {counts.true_yes:,} of the model's {counts.true_yes + counts.false_yes:,} positives and "
        f"{counts.true_no:,} of its {counts.true_no + counts.false_no:,} negatives, which puts its precision on this "
        f"corpus at {interval_in_words(estimate.precision)} and its recall at {interval_in_words(estimate.recall)}. "
        "Shares are prediction-powered estimates: in each period and group, the model's positives and negatives are "
        "weighted by how often the marks there said yes to each. Their 95% intervals come from Jeffreys posteriors. "
        "They cover sampling and the model's error, and take the marks to be right."
    )


def interval_in_words(interval: Interval) -> str:
    """Return an estimate and its interval in words."""
    if interval.value is None:
        return "a value that the sample cannot show"
    return f"{interval.value:.2f} (95% interval {interval.low:.2f} to {interval.high:.2f})"
