"""Scores the terms of whole policies against labels. F1 is over the values that say something."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from smallprint.conf.term import SILENT, Value
from smallprint.jobs.evaluate.results import Figures, Result
from smallprint.udfs.evaluate.counts import F1Counts

_ACCUSING = ("charges_fee", "verifies_opt_out", "industry_opt_out_only", "consent_by_use", "placeholders", "refuses")


def score_terms(pairs: Iterable[tuple[dict[str, Any], Result]]) -> Figures:
    """Return the figures over all terms, over those that accuse a business, and by term. `unsure` is not scored."""
    every, accusing, by_term = F1Counts(), F1Counts(), defaultdict[str, F1Counts](F1Counts)
    for policy, result in pairs:
        for name, truth in policy["terms"].items():
            if truth != "unsure":
                given = _stated(result.terms[name].value if name in result.terms else None)
                for counts in (every, by_term[name], *[accusing] * (name in _ACCUSING)):
                    counts.add(given, _stated(truth))
    return {
        **every.figures(),
        **{f"accusing_{measure}": value for measure, value in accusing.figures().items()},
        "by_label": {name: {"stated": counts.true} | counts.figures() for name, counts in by_term.items()},
    }


def _stated(value: Value) -> set[Any]:
    return set(value) if isinstance(value, list) else {value} - {None, False, SILENT}
