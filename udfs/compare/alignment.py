"""Aligns the passages of two texts. Whether a passage is still there is decided here and nowhere else."""

import struct
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import hash_runs, words

_RUN, _STEM = 3, 5
_LEAST_PAIRED, _SAME_PLACE = 0.42, 0.22
"""The similarity that makes two changed passages a pair, and what standing in the same place adds to it."""
_MOST_PASSAGES_OF_WORD = 400
"""A word that is in more passages pairs none. This bounds the work for very long texts."""
_REMEMBERED_PASSAGES, _REMEMBERED_WORDS = 4096, 1 << 16
_WORD = np.dtype([("hash", "<u4"), ("stem", "<u4")])
"""A word's hash, and a number that only words of its stem have."""
Numbers = NDArray[np.uint64]


class Passage(NamedTuple):
    """One passage as plain words."""

    plain: str
    """Its words, joined by spaces."""
    words: bytes
    """A `_WORD` for each."""


@lru_cache(_REMEMBERED_PASSAGES)
def _passage(text: str) -> Passage:
    """Split a passage into words. Recent ones are remembered, since the versions of a policy share most of theirs."""
    own = words(text)
    return Passage(" ".join(own), b"".join(map(_word, own)))


@lru_cache(_REMEMBERED_WORDS)
def _word(word: str) -> bytes:
    return struct.pack("<II", zlib.crc32(word.encode()), int(f"1{word[:_STEM]}", 36))


def are_among(values: Numbers, in_order: Numbers) -> NDArray[np.bool_]:
    """Return `np.isin` for an array that is sorted already, which is several times faster."""
    if not len(in_order):
        return np.zeros(len(values), bool)
    return np.equal(in_order.take(in_order.searchsorted(values), mode="clip"), values)


class Text:
    """A text as plain words, so that markup, case and punctuation make no difference. Consent dialogs have none."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments

    @cached_property
    def lower(self) -> str:
        return " ".join(segment.text for segment in self.segments if segment.kind != "dialog").lower()

    @cached_property
    def passages(self) -> list[Passage]:
        return [_passage("" if segment.kind == "dialog" else segment.text) for segment in self.segments]

    def stems(self, position: int) -> list[str]:
        """Return the beginnings of a passage's words, so that "deletes" and "deletion" are one."""
        return [word[:_STEM] for word in self.passages[position].plain.split()]

    @cached_property
    def _words(self) -> NDArray[np.void]:
        return np.frombuffer(b"".join([each.words for each in self.passages]), _WORD)

    @cached_property
    def stem_numbers(self) -> Numbers:
        """For each word of the text, the number of its stem, which is below 2**32."""
        return self._words["stem"].astype(np.uint64)

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Where among the text's words each passage starts, and where the last ends."""
        return np.cumsum([0, *[len(each.words) for each in self.passages]]) // _WORD.itemsize

    @cached_property
    def distinct_stems(self) -> tuple[NDArray[np.intp], Numbers]:
        """The position of a passage and the number of a stem, for each first use of a stem in a passage, in order."""
        positions = np.arange(len(self.segments)).repeat(np.diff(self.starts))
        by_stem = np.sort(self.stem_numbers << 32 | np.arange(len(positions), dtype=np.uint64))
        stems, places = by_stem >> 32, by_stem.astype(np.uint32)
        is_first = np.ones(len(positions), bool)
        is_first[places[1:]] = (np.diff(stems) != 0) | (np.diff(positions[places]) != 0)
        return positions[is_first], self.stem_numbers[is_first]

    @cached_property
    def keys(self) -> list[str]:
        """What makes two passages the same. A table's "Yes" says nothing without the cell before it."""
        plain = [each.plain for each in self.passages]
        return [
            f"{plain[at - 1]} | {own}" if at and segment.kind == "cell" and own and " " not in own else own
            for at, (segment, own) in enumerate(zip(self.segments, plain, strict=True))
        ]

    @cached_property
    def keys_in_sections(self) -> list[tuple[str, str]]:
        """Each passage's key, and the headings above it."""
        return list(zip(self.keys, [segment.context for segment in self.segments], strict=True))

    @cached_property
    def runs(self) -> Numbers:
        """A hash of every three words in a row."""
        return hash_runs(self._words["hash"].astype(np.uint64), _RUN)

    @cached_property
    def _sorted_runs(self) -> Numbers:
        return np.sort(self.runs)

    def holds(self, other: "Text") -> NDArray[np.bool_]:
        """Return, for each of the other text's runs of words, whether this text has it."""
        return are_among(other.runs, self._sorted_runs)

    def share_held(self, other: "Text") -> float:
        """Return how much of the other text stands in this one."""
        return float(are_among(other._sorted_runs, self._sorted_runs).mean()) if len(other.runs) else 0.0

    def likeness(self, other: "Text") -> float:
        return min(self.share_held(other), other.share_held(self))


class Match(NamedTuple):
    """What the other text has in place of a passage that changed."""

    counterpart: int | None
    """The changed passage that it became, or came from. None if it was only removed or added."""
    closest: int | None
    """The most similar passage, changed or not."""
    similarity: float
    """The cosine of its words and those of `closest`, weighted by their rarity."""


class Side(NamedTuple):
    """One text of an alignment. Each of its positions is a key of either `kept` or `changed`."""

    text: Text
    kept: dict[int, int | None]
    """Where the other text has the same words, even if moved or cut differently. None for a passage with no words."""
    changed: dict[int, Match]


class Alignment(NamedTuple):
    before: Side
    after: Side

    def pairs(self) -> list[tuple[int | None, int | None]]:
        """Return the changed passages as (before, after) positions, in the later text's order.

        A passage that was only added has no `before`, and one that was only removed no `after`.
        """
        placed = [(at, 0, match.counterpart, at) for at, match in self.after.changed.items()]
        anchors = _anchors(self.before.kept, len(self.before.text.segments))
        removed = [(anchors[at], 1, at, None) for at, match in self.before.changed.items() if match.counterpart is None]
        return [(old, new) for *_, old, new in sorted([*placed, *removed], key=lambda each: each[:2])]


def align(before: Text, after: Text) -> Alignment:
    """Return which passages of each text the other has too, and what became of the rest."""
    kept_before, kept_after = _same(before, after), _same(after, before)
    gone, come = (
        [at for at in range(len(text.keys)) if at not in kept]
        for text, kept in ((before, kept_before), (after, kept_after))
    )
    if gone and come:
        recut_before, recut_after = _within(before, gone, after, come), _within(after, come, before, gone)
        # A sentence that is only the start of a longer one, as before a new "unless", has changed.
        for kept, own, others in ((kept_before, recut_before, recut_after), (kept_after, recut_after, recut_before)):
            kept |= {at: spanned[0] for at, spanned in own.items() if all(each in others for each in spanned)}
        gone, come = [at for at in gone if at not in kept_before], [at for at in come if at not in kept_after]
    if not gone and not come:
        return Alignment(Side(before, kept_before, {}), Side(after, kept_after, {}))

    old, new = _vectors(before, after)
    forward, backward = old[gone] @ new.T, new[come] @ old.T
    anchors = _anchors(kept_before, len(before.keys)), _anchors({at: at for at in kept_after}, len(after.keys))
    successors = dict(_paired(forward, gone, come, *anchors))
    predecessors = {later: earlier for earlier, later in successors.items()}
    return Alignment(
        Side(before, kept_before, _matches(forward, gone, successors)),
        Side(after, kept_after, _matches(backward, come, predecessors)),
    )


def _same(text: Text, other: Text) -> dict[int, int | None]:
    """Find passages word for word in the other text. Of several copies, the one under the same headings is taken."""
    anywhere = dict(zip(other.keys, range(len(other.keys)), strict=True))
    in_section = dict(zip(other.keys_in_sections, range(len(other.keys)), strict=True))
    return {
        at: in_section.get(placed, anywhere[key]) if key else None
        for at, (key, placed) in enumerate(zip(text.keys, text.keys_in_sections, strict=True))
        if not key or key in anywhere
    }


def _within(text: Text, positions: list[int], other: Text, among: list[int]) -> dict[int, list[int]]:
    """Return the passages that stand inside the other text's passages `among`, each with those that it spans."""
    whole = f" {' '.join(other.keys[at] for at in among)} "
    starts = list(accumulate((len(other.keys[at]) + 1 for at in among), initial=0))
    neighbours = set(pairwise(whole.split()))
    found = {}
    for at in positions:
        own, key = text.passages[at].plain.split(), text.keys[at]
        if neighbours.issuperset(pairwise(own)) and (start := whole.find(f" {key} ")) >= 0:
            found[at] = among[bisect_right(starts, start) - 1 : bisect_left(starts, start + len(key))]
    return found


def _vectors(before: Text, after: Text) -> tuple[csr_array, csr_array]:
    """Return a TF-IDF row of unit length for each passage of either text."""
    (old_rows, old_stems), (new_rows, new_stems) = before.distinct_stems, after.distinct_stems
    earlier, passages = len(before.segments), len(before.segments) + len(after.segments)
    rows, columns = np.concatenate([old_rows, new_rows + earlier]), _numbered(np.concatenate([old_stems, new_stems]))
    counts = np.bincount(columns)[columns]
    values = np.log(2 + passages / counts) * (counts <= _MOST_PASSAGES_OF_WORD)
    values /= np.sqrt(np.bincount(rows, values**2))[rows] + 1e-9
    vectors = csr_array((values, columns, rows.searchsorted(np.arange(passages + 1))))
    vectors.sort_indices()
    vectors.eliminate_zeros()
    return vectors[:earlier], vectors[earlier:]


def _numbered(values: Numbers) -> NDArray[np.intp]:
    """Number the distinct values, which are below 2**32, in the order in which they first come."""
    in_order = np.sort(values << 32 | np.arange(len(values), dtype=np.uint64))
    places, is_new = in_order.astype(np.uint32), np.diff((in_order >> 32).astype(np.int64), prepend=-1) != 0
    numbers = np.empty(len(values), np.intp)
    numbers[places] = places[is_new].argsort().argsort()[is_new.cumsum() - 1]
    return numbers


def _anchors(kept: dict[int, int | None], length: int) -> NDArray[np.int64]:
    """Return for each passage where, in the later text, the last kept passage up to it stands."""
    last = -1
    return np.array([last := (last if (at := kept.get(each)) is None else at) for each in range(length)], np.int64)


def _paired(
    similarities: csr_array, gone: list[int], come: list[int], old: NDArray[np.int64], new: NDArray[np.int64]
) -> Iterator[tuple[int, int]]:
    """Pair changed passages, the most similar first. `old` and `new` are the anchors of either text."""
    found = similarities.tocoo()
    rows, columns = np.array(gone, np.int64)[found.row], found.col
    scores = found.data + _SAME_PLACE * (old[rows] == new[columns])
    fitting = np.flatnonzero((scores >= _LEAST_PAIRED) & np.isin(columns, come))
    best_first = fitting[np.argsort(-scores[fitting], kind="stable")]
    free_before, free_after = set(gone), set(come)
    for earlier, later in zip(rows[best_first].tolist(), columns[best_first].tolist(), strict=True):
        if earlier in free_before and later in free_after:
            free_before.remove(earlier)
            free_after.remove(later)
            yield earlier, later


def _matches(similarities: csr_array, positions: list[int], counterparts: dict[int, int]) -> dict[int, Match]:
    matches = {}
    for at, start, end in zip(positions, similarities.indptr, similarities.indptr[1:], strict=False):
        if start == end:
            matches[at] = Match(counterparts.get(at), None, 0.0)
        else:
            best = start + similarities.data[start:end].argmax()
            matches[at] = Match(counterparts.get(at), int(similarities.indices[best]), float(similarities.data[best]))
    return matches
