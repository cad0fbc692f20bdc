"""Describes a changed passage for the model of edits: which words came and went, and how new they are to the text."""

import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, compress, pairwise

import numpy as np
from scipy.sparse import csr_array

from smallprint.udfs.compare.alignment import Alignment, Numbers, Side, are_among
from smallprint.udfs.text.words import words

Pair = tuple[int | None, int | None]
"""The positions of a changed passage in the earlier and the later text."""
BUCKETS = 1 << 15
_COUNTS = (0, 1, 2, 4, 7, 12, 20, 40, 100)
_REMEMBERED_TOKENS = 8192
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
        self._starts: dict[int, int] = {}
        """Where each changed passage's words start in the next two lists."""
        starts, places = side.text.starts, [np.empty(0, np.intp)]
        count = 0
        for at in side.changed:
            self._starts[at] = count
            places.append(np.arange(starts[at], starts[at + 1]))
            count += len(places[-1])
        own, theirs = side.text.stem_numbers[np.concatenate(places)], other.text.stem_numbers
        self._is_novel = (~are_among(own, np.sort(theirs))).tolist()
        self._is_fresh = (~are_among(_pairs(own), np.sort(_pairs(theirs)))).tolist()
        """Whether the other text lacks a word's stem, and whether it lacks that stem followed by the next."""

    def groups(self, sign: str, form: str, position: int) -> list[tuple[list[int], float]]:
        """Return the hashes of a passage's features in groups, each with its weight."""
        text, match = self._side.text, self._side.changed[position]
        segment, stems = text.segments[position], text.stems(position)
        near = [match.counterpart, match.closest if match.similarity >= _NEAR else None]
        shared = {stem for at in near if at is not None for stem in self._other.stems(at)}
        words_of = slice(self._starts[position], self._starts[position] + len(stems))
        distinct = dict.fromkeys(stems)
        own = [stem for stem in distinct if stem not in shared]
        novel = dict.fromkeys(compress(stems, self._is_novel[words_of]))
        fresh = list(compress(pairwise(stems), self._is_fresh[words_of]))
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
        measured = [each for name, value in measures.items() for each in _measured(name, sign + form, value)]
        return [
            (measured, 1.2),
            (_named(f"own{sign}", own), 1.0),
            (_named("own", own), 0.8),
            (_named(f"novel{sign}", novel), 0.8),
            (_named("novel", novel), 0.6),
            (_named(f"fresh{sign}", map(" ".join, dict.fromkeys(fresh))), 0.8),
            (_named(whole, distinct), 0.6),
            (_named("whole", distinct), 0.6),
            (_under(segment.context), 0.4),
        ]


def _hashed(names: Iterable[str]) -> list[int]:
    return list(map(zlib.crc32, map(str.encode, names)))


@lru_cache(None, typed=True)
def _measured(name: str, form: str, value: object) -> list[int]:
    return _hashed([f"{name} {form} {value}", f"{name}  {value}"])


@lru_cache(256)
def _under(context: str) -> list[int]:
    return _named("under", dict.fromkeys(word[:5] for word in words(context.rpartition(" > ")[2])))


def _named(group: str, tokens: Iterable[str]) -> list[int]:
    """Return the hash of "GROUP TOKEN" for each token."""
    return list(map(_hasher(group), tokens))


@cache
def _hasher(group: str) -> Callable[[str], int]:
    """Return the function that hashes a token of the group. All numbers of one length are alike."""
    return lru_cache(_REMEMBERED_TOKENS)(
        lambda token: zlib.crc32(f"{group} {'0' * len(token) if token.isdigit() else token}".encode())
    )


def _pairs(stems: Numbers) -> Numbers:
    return stems[:-1] << np.uint64(32) | stems[1:]


def _bin(count: int) -> int:
    return bisect_left(_COUNTS, count)
