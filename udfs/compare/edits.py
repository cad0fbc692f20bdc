"""Edits: the passages whose meaning changed between two texts, each with a learnt kind and weight."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from smallprint.models.common import EDITS, common_arrays
from smallprint.models.logistic import sigmoid
from smallprint.udfs.compare.alignment import Alignment, Text
from smallprint.udfs.compare.edit_features import Pair, edit_features
from smallprint.udfs.text.ngrams import Floats

KINDS = (
    *("new_data", "new_recipient", "new_purpose", "weaker_promise"),
    *("retention", "age", "controller_or_country", "other"),
)
OUTPUTS = ("changes_meaning", "matters", *KINDS)
"""The columns of the model's weights."""
_LEAST_CHANGED = 0.45
_BEHIND_A_CHANGE = 0.5
"""How far toward 1 a passage's weight goes if a statement changed for the worse there."""
_MOST_PASSAGES = 5


class Edit(NamedTuple):
    """Changed passages that stand together, such as the new sentences of a paragraph or the new items of a list."""

    kind: str
    weight: float
    """From 0 to 1: how likely it is to matter to a consumer or a regulator."""
    before_text: str | None
    after_text: str | None
    heading: str | None
    before_positions: list[int]
    after_positions: list[int]


@cache
def _model() -> tuple[Floats, Floats]:
    arrays = common_arrays(EDITS)
    return arrays["weights"].astype(np.float32), arrays["bias"]


def edits_of(alignment: Alignment, went: Collection[int] = (), came: Collection[int] = ()) -> list[Edit]:
    """Return the edits, the weightiest first. Moves and rewordings are left out.

    `went` and `came` are the passages of the earlier and the later text on which a change for the worse rests.
    """
    pairs = alignment.pairs()
    if not pairs:
        return []
    weights, bias = _model()
    scores = sigmoid(edit_features(alignment, pairs) @ weights + bias)
    is_cited = np.array([old in went or new in came for old, new in pairs])
    matters = scores[:, 1] + _BEHIND_A_CHANGE * is_cited * (1 - scores[:, 1])
    substantive = np.flatnonzero((scores[:, 0] >= _LEAST_CHANGED) | is_cited).tolist()
    before, after = alignment.before.text, alignment.after.text
    edits: dict[tuple[str | None, str | None], Edit] = {}
    for group in _groups(alignment, pairs, substantive):
        top = max(group, key=matters.__getitem__)
        old, new = ([at for row in group if (at := pairs[row][side]) is not None] for side in (0, 1))
        heading = (after.segments[new[0]] if new else before.segments[old[0]]).context
        kind, weight = KINDS[scores[top, 2:].argmax()], round(float(matters[top]), 3)
        quotes = _quote(before, old), _quote(after, new)
        # A page may repeat a sentence, as in each row of a table.
        edits.setdefault(quotes, Edit(kind, weight, *quotes, heading or None, old, new))
    return sorted(edits.values(), key=lambda edit: -edit.weight)


def passage_key(alignment: Alignment, pair: Pair) -> str:
    """Return what a label finds a changed passage by: a hash of its later words, or else of its earlier ones."""
    old, new = pair
    key = f"-{alignment.before.text.keys[old or 0]}" if new is None else f"+{alignment.after.text.keys[new]}"
    return hashlib.sha256(key.encode()).hexdigest()[:10]


def _groups(alignment: Alignment, pairs: Sequence[Pair], rows: Sequence[int]) -> Iterator[list[int]]:
    """Group the rows of `pairs` that follow each other in one paragraph, list or table."""
    group: list[int] = []
    for row in rows:
        if group and (len(group) == _MOST_PASSAGES or not _follows(alignment, pairs[group[-1]], pairs[row])):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _follows(alignment: Alignment, last: Pair, pair: Pair) -> bool:
    for side, one, other in zip(alignment, last, pair, strict=True):
        if one is not None and other is not None and 0 < other - one <= 2:
            first, second = side.text.segments[one], side.text.segments[other]
            if first.block == second.block or second.kind in ("item", "cell") or first.kind == "heading":
                return True
    return False


def _quote(text: Text, positions: Sequence[int]) -> str | None:
    parts = [
        (" " if at - 1 in positions else " […] ") * bool(number) + text.segments[at].text
        for number, at in enumerate(sorted(positions))
    ]
    return "".join(parts) or None
