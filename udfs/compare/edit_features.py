"""Describes a changed passage for the model of edits: which words came and went, and how new they are to the text."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array

from smallprint.udfs.compare.alignment import Alignment, Side
from smallprint.udfs.text.words import words

Pair = tuple[int | None, int | None]
"""The positions of a changed passage in the earlier and the later text."""
BUCKETS = 1 << 15
_COUNTS = (0, 1, 2, 4, 7, 12, 20, 40, 100)
_NEAR = 0.3
"""From this similarity, a passage with no counterpart is held against its closest one, from which it may be cut."""


def edit_features(alignment: Alignment, pairs: Sequence[Pair]) -> csr_array:
    """Return hashed features of shape (pairs, `BUCKETS`)."""
    before, after = alignment
    sides = _Wording(before, after), _Wording(after, before)
    size = _bin(len(pairs) // 4)
    rows: list[int] = []
    columns: list[int] = []
    values: list[float] = []
    for row, (old, new) in enumerate(pairs):
        form = "added" if old is None else "removed" if new is None else "edited"
        groups = [([f"form {form}", f"size {form} {size}"], 1.0)]
        for sign, side, position in zip("-+", sides, (old, new), strict=True):
            if position is not None:
                groups += side.groups(sign, form, position)
        for names, length in groups:
            rows += [row] * len(names)
            columns += map(_bucket, names)
            values += [length / max(len(names), 2) ** 0.4] * len(names)
    return csr_array((np.array(values, np.float32), (rows, columns)), shape=(len(pairs), BUCKETS))


class _Wording:
    """The changed passages of one side, held against the other."""

    def __init__(self, side: Side, other: Side) -> None:
        self._side, self._other = side, other.text
        self._known = set(chain.from_iterable(other.text.stems))
        self._known_pairs = set(pairwise(chain.from_iterable(other.text.stems)))

    def groups(self, sign: str, form: str, position: int) -> list[tuple[list[str], float]]:
        """Return the names of a passage's features in groups, each with its weight."""
        text, match = self._side.text, self._side.changed[position]
        segment, stems = text.segments[position], text.stems[position]
        near = [match.counterpart, match.closest if match.similarity >= _NEAR else None]
        shared = {stem for at in near if at is not None for stem in self._other.stems[at]}
        own = [stem for stem in dict.fromkeys(stems) if stem not in shared]
        novel = [stem for stem in own if stem not in self._known]
        fresh = [pair for pair in pairwise(stems) if pair not in self._known_pairs]
        capitals = {word[:5].lower() for word in segment.text.split()[1:] if word[0].isupper()}
        measures = {
            "similar": int(match.similarity * 7),
            "own": _bin(len(own)),
            "novel": _bin(len(novel)),
            "fresh": 5 * len(fresh) // max(len(stems), 1),
            "length": _bin(len(stems)),
            "kind": segment.kind,
            "number": any(stem.isdigit() and len(stem) < 4 for stem in own),
            "name": _bin(len(capitals.intersection(novel))),
        }
        whole = "whole" if form == "edited" else f"whole{sign}"
        return [
            ([f"{name} {each} {value}" for name, value in measures.items() for each in (sign + form, "")], 1.2),
            (_named(f"own{sign}", own), 1.0),
            (_named("own", own), 0.8),
            (_named(f"novel{sign}", novel), 0.8),
            (_named("novel", novel), 0.6),
            (_named(f"fresh{sign}", map(" ".join, fresh)), 0.8),
            (_named(whole, stems), 0.6),
            (_named("whole", stems), 0.6),
            (_named("under", (word[:5] for word in words(segment.context.rpartition(" > ")[2]))), 0.4),
        ]


def _named(group: str, tokens: Iterable[str]) -> list[str]:
    return [f"{group} {'0' * len(token) if token.isdigit() else token}" for token in dict.fromkeys(tokens)]


def _bin(count: int) -> int:
    return bisect_left(_COUNTS, count)


@lru_cache(1 << 16)
def _bucket(name: str) -> int:
    return zlib.crc32(name.encode()) % BUCKETS
