"""Describes a changed passage for the model of edits: which words came and went, and how new they are to the text."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise, repeat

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
    hashes: list[list[int]] = []
    values: list[float] = []
    for row, (old, new) in enumerate(pairs):
        form = "added" if old is None else "removed" if new is None else "edited"
        groups = [(_hashed([f"form {form}", f"size {form} {size}"]), 1.0)]
        for sign, side, position in zip("-+", sides, (old, new), strict=True):
            if position is not None:
                groups += side.groups(sign, form, position)
        for group, length in groups:
            rows.append(row)
            hashes.append(group)
            values.append(length / max(len(group), 2) ** 0.4)
    sizes = np.fromiter(map(len, hashes), np.int64)
    places = np.array(rows, np.int64).repeat(sizes), np.fromiter(chain.from_iterable(hashes), np.int64) % BUCKETS
    return csr_array((np.array(values, np.float32).repeat(sizes), places), shape=(len(pairs), BUCKETS))


class _Wording:
    """The changed passages of one side, held against the other."""

    def __init__(self, side: Side, other: Side) -> None:
        self._side, self._other = side, other.text
        changed = [side.text.stems[at] for at in side.changed]
        theirs = list(chain.from_iterable(other.text.stems)) if changed else []
        self._novel = set(chain.from_iterable(changed)).difference(theirs)
        self._fresh = set(chain.from_iterable(map(pairwise, changed))).difference(pairwise(theirs))

    def groups(self, sign: str, form: str, position: int) -> list[tuple[list[int], float]]:
        """Return the hashes of a passage's features in groups, each with its weight."""
        text, match = self._side.text, self._side.changed[position]
        segment, stems = text.segments[position], text.stems[position]
        near = [match.counterpart, match.closest if match.similarity >= _NEAR else None]
        shared = {stem for at in near if at is not None for stem in self._other.stems[at]}
        own = [stem for stem in text.passages[position].distinct_stems if stem not in shared]
        novel = [stem for stem in own if stem in self._novel]
        fresh = [pair for pair in pairwise(stems) if pair in self._fresh]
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
        measured = [f"{name} {each} {value}" for name, value in measures.items() for each in (sign + form, "")]
        return [
            (_hashed(measured), 1.2),
            (_named(f"own{sign}", own), 1.0),
            (_named("own", own), 0.8),
            (_named(f"novel{sign}", novel), 0.8),
            (_named("novel", novel), 0.6),
            (_named(f"fresh{sign}", map(" ".join, fresh)), 0.8),
            (_named(whole, stems), 0.6),
            (_named("whole", stems), 0.6),
            (_named("under", (word[:5] for word in words(segment.context.rpartition(" > ")[2]))), 0.4),
        ]


def _hashed(names: Iterable[str]) -> list[int]:
    return list(map(zlib.crc32, map(str.encode, names)))


def _named(group: str, tokens: Iterable[str]) -> list[int]:
    """Return the hash of "GROUP TOKEN" for each distinct token. A CRC can go on from that of the beginning."""
    return list(map(zlib.crc32, map(_spelt, dict.fromkeys(tokens)), repeat(zlib.crc32(f"{group} ".encode()))))


@lru_cache(1 << 16)
def _spelt(token: str) -> bytes:
    return b"0" * len(token) if token.isdigit() else token.encode()


def _bin(count: int) -> int:
    return bisect_left(_COUNTS, count)
