"""Labels that were given by the project's labelling guide, as judgements."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from smallprint.conf.label import Labels, released_labels
from smallprint.conf.language import ENGLISH
from smallprint.conf.settings import Limits
from smallprint.conf.topic import POINTER, SELLS
from smallprint.udfs.clean.extract.formats import read_page
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.learn.examples import Judgement
from smallprint.udfs.text.language_forms import sentence_forms
from smallprint.udfs.text.segment import Segment, segment

# The guide asks for only the best six passages of these.
BEST_MARKED = ("L3", "L4", "sources", "purposes", "recipients")
# What it calls partial for these is another thing that lies near, such as a bare denial of sale for L9.
_NEAR_MISSES = ("L8", "L9", "L10", "ads_opt_out")
_NEAR_MISS, _PARTIAL = 0.1, 0.5
_SALE_VALUES = {"yes": "yes", "no": "none", "unclear": "no"}


def page_segments(path: Path, language: str = ENGLISH) -> list[Segment]:
    try:
        _, page = read_page(path.read_bytes(), name=path.name, charset=None, limits=Limits())
    except Refusal as refusal:
        warnings.warn(f"{path} is left out: {refusal.reason}.", stacklevel=1)
        return []
    return segment(page.blocks, sentence_forms(language))


def judgements(row: Mapping[str, Any], places: Sequence[Sequence[int]], labels: Labels) -> list[Judgement]:
    """`places` says which of our segments stand for each passage that the row's evidence counts."""
    given = dict(row["labels"])
    if "sells" in row:
        given.setdefault(SELLS, _sale(row))
    found = []
    for label, about in given.items():
        value, passages = about["value"], about.get("evidence", ())
        evidence = list(dict.fromkeys(at for passage in passages for at in places[passage]))
        if passages and not evidence:  # The cleaner no longer keeps it, so the label is unknown.
            continue
        strength = _NEAR_MISS if label in _NEAR_MISSES else _PARTIAL
        is_hedged_denial = label == "L2" and value == "partial" and row.get("sells") != "yes"
        is_date = label in labels and labels[label].is_date
        found.append(
            Judgement(
                label=label,
                value=value,
                evidence=evidence,
                strengths=[strength] * len(evidence) if value == "partial" else [],
                denies=value == "none" or is_hedged_denial,
                is_exhaustive=label not in (*BEST_MARKED, POINTER),
                limited_to=about.get("limited_to")
                or {True: "abroad", False: "not_abroad", None: None}[about.get("eu")],
                date=row.get("date") if is_date else None,
            )
        )
    return [each for each in found if each.evidence or each.value == "no"]


def wider_passages(row: Mapping[str, Any], places: Sequence[Sequence[int]]) -> list[Judgement]:
    """Return what is about each of L1 to L12, if the row marks that, as runs from a first to a last passage."""
    found = []
    for label in released_labels() if "about" in row else ():
        runs = [[*places[first], *places[last]] for first, last in row["about"].get(label, ())]
        if all(len(run) == 2 for run in runs):  # Otherwise the cleaner no longer keeps an end, so it is unknown.
            evidence = sorted({at for first, last in runs for at in range(first, last + 1)})
            found.append(Judgement(label=label, value="passages", evidence=evidence))
    return found


def _sale(row: Mapping[str, Any]) -> dict[str, Any]:
    """With no evidence of its own, that for the categories sold stands in."""
    value = _SALE_VALUES[row["sells"]]
    evidence = row["labels"].get("L2", {}).get("evidence", [])
    return {"value": "partial" if value == "no" and evidence else value, "evidence": evidence if value != "no" else []}
