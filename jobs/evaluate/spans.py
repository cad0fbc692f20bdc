"""Scores tagged passages and gaps against each of C3PA's students, beside the students against each other."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, permutations
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from smallprint.jobs.datasets.c3pa import MANDATES
from smallprint.jobs.evaluate.results import Figures, Result, share, word_runs
from smallprint.udfs.evaluate.counts import F1Counts
from smallprint.udfs.learn.labelled import Spans
from smallprint.udfs.text.words import words

MarkedPage = tuple[Path, list[Spans]]
"""A page, and what each student marked in it."""


def score_spans(pairs: Iterable[tuple[MarkedPage, Result]]) -> Figures:
    tally = _Tally()
    for (page, students), result in pairs:
        tally.add_passages(_all_text(page), students, result)
        tally.add_gaps(students, result)
    return tally.figures()


def _all_text(page: Path) -> str:
    """Return all of a page's text, without the cleaner, so that what a cleaner loses counts as missed."""
    tree = LexborHTMLParser(page.read_bytes().decode(errors="replace"))
    tree.strip_tags(["script", "style"])
    return tree.root.text(separator=" ") if tree.root else ""


class _Tally:
    def __init__(self) -> None:
        self._with_model: dict[str, F1Counts] = defaultdict(F1Counts)
        self._between: dict[str, F1Counts] = defaultdict(F1Counts)
        self._gaps_with_model, self._gaps_between, self._gaps_of_majority = F1Counts(), F1Counts(), F1Counts()
        self._shares: dict[str, list[float]] = defaultdict(list)

    def add_passages(self, page: str, students: list[Spans], result: Result) -> None:
        on_page, verdicts = word_runs([page]), result.verdicts
        any_marked: set[tuple[str, ...]] = set()
        for mandate in MANDATES:
            marks = [word_runs(spans.get(mandate, ())) & on_page for spans in students]
            tagged = word_runs(_passages(result, mandate)) & on_page
            # Each student meets the model as often as the other students, so that the two figures compare.
            for one, other in permutations(marks, 2):
                self._with_model[mandate].add(tagged, one)
                self._between[mandate].add(other, one)
            marked = set().union(*marks)
            any_marked |= marked
            if marked and mandate in verdicts and verdicts[mandate].is_disclosed:
                quoted = word_runs([result.first_quote(verdicts[mandate])])
                self._shares["first_evidence"].append(bool(quoted) and len(quoted & marked) >= len(quoted) / 2)
        kept = " ".join(segment.text for segment in result.segments)
        if any_marked:
            self._shares["marked_text_kept"].append(len(any_marked & word_runs([kept])) / len(any_marked))
            self._shares["page_words_kept"].append(len(words(kept)) / len(words(page)))

    def add_gaps(self, students: list[Spans], result: Result) -> None:
        reported = set(MANDATES) - {name for name, verdict in result.verdicts.items() if verdict.is_disclosed}
        unmarked = [set(MANDATES) - set(spans) for spans in students]
        for one, other in permutations(unmarked, 2):
            self._gaps_with_model.add(reported, one)
            self._gaps_between.add(other, one)
        real = {name for name in MANDATES if sum(name in each for each in unmarked) > len(students) / 2}
        self._gaps_of_majority.add(reported, real)
        self._shares["false_gap_rate"] += [name in reported for name in MANDATES if name not in real]
        self._shares["gap_precision"] += [name in real for name in reported]

    def figures(self) -> Figures:
        by_label = {
            name: {"span_f1": counts.f1, "span_f1_between_students": self._between[name].f1}
            for name, counts in self._with_model.items()
            if counts.predicted + counts.true
        }
        kept = self._shares["marked_text_kept"]
        return {
            "policies": len(kept),
            **{name: share([row[name] for row in by_label.values()]) for name in next(iter(by_label.values()), ())},
            "gap_f1": self._gaps_with_model.f1,
            "gap_f1_between_students": self._gaps_between.f1,
            "gap_f1_against_majority": self._gaps_of_majority.f1,
            **{name: share(shares) for name, shares in sorted(self._shares.items())},
            "pages_losing_over_5_percent": sum(part < 0.95 for part in kept),
            "by_label": by_label,
        }


def _passages(result: Result, mandate: str) -> list[str]:
    """Return the texts tagged with the mandate, with neighbouring segments joined into one passage."""
    runs = groupby(result.segments, lambda segment: mandate in segment.mandates)
    return [" ".join(segment.text for segment in run) for is_tagged, run in runs if is_tagged]
