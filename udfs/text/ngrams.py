"""A linear model over the hashed words and word pairs of a segment and of its context."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.word_hasher import Spelling, WordHasher
from smallprint.udfs.text.words import hash_runs

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_BITS = 22
_INDEX_BITS = 64 - _BITS
_INDEX_MASK = np.uint64((1 << _INDEX_BITS) - 1)
BUCKETS = 2 << _BITS
"""The lower half is for a segment's own text, the upper for its context."""
_LEXICON = WordHasher(spelling=Spelling(string.ascii_lowercase, "0", signs="@:?", changes=(string.digits, "0" * 10)))


@lru_cache(4)
def ngram_buckets(texts: tuple[str, ...]) -> tuple[Indices, Indices]:
    """Hash each text's words and word pairs, and return the distinct (text index, bucket) pairs as two arrays.

    The pairs are in the order of their buckets, so that a scorer reads its weights from start to end, each only once.
    The latest results are kept, since one scorer after another reads the same texts. Do not change the arrays.
    """
    hashes, _, bounds = _LEXICON.read(texts)
    owner = np.repeat(np.arange(len(texts), dtype=np.uint64), bounds[1:] - bounds[:-1])
    singles, doubles = hash_runs(hashes, 1) & ~_INDEX_MASK | owner, hash_runs(hashes, 2) & ~_INDEX_MASK | owner[1:]
    pairs = np.concatenate([singles, doubles[owner[1:] == owner[:-1]]])
    pairs.sort()
    pairs = np.concatenate([pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]]])
    return (pairs & _INDEX_MASK).view(np.int64), (pairs >> np.uint64(_INDEX_BITS)).view(np.int64)


def segment_buckets(segments: Sequence[Segment]) -> list[tuple[Indices, Indices, Indices]]:
    """Return, for the texts and then the contexts, `ngram_buckets` of the strings and each segment's string index."""
    contexts: dict[str, int] = {}
    context_of = np.array([contexts.setdefault(segment.context, len(contexts)) for segment in segments], np.int64)
    rows, buckets = ngram_buckets(tuple(contexts))
    return [
        (*ngram_buckets(tuple([segment.text for segment in segments])), np.arange(len(segments))),
        (rows, buckets + (1 << _BITS), context_of),
    ]


def in_one_call(score: Callable[[Sequence[Segment]], Floats], texts: Sequence[Sequence[Segment]]) -> list[Floats]:
    """Return each text's rows of a function that scores every segment by itself, which is called once for them all."""
    scores = score(list(chain.from_iterable(texts)))
    return [scores[start:end] for start, end in pairwise(accumulate(map(len, texts), initial=0))]


@dataclass
class NgramVocabulary:
    """The hash buckets that a model has weights for, with their inverse document frequencies."""

    buckets: Indices
    """In ascending order. A bucket's place here is its column."""
    idf: Floats
    norm_power: float = 0.5
    """0.5 gives each text unit length. Less lets a long sentence that says several things count for each."""

    @cached_property
    def _bitmap(self) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
        """A bit for each bucket, set if it is known, in words of 32; and the number of bits set before each word.

        This takes 2 MB, where a column for every bucket would take 33.
        """
        words = np.zeros(BUCKETS // 32, np.uint32)
        np.bitwise_or.at(words, self.buckets >> 5, (1 << (self.buckets & 31)).astype(np.uint32))
        counts = np.bitwise_count(words)
        return words, np.cumsum(counts, dtype=np.int32) - counts

    def weigh(self, rows: Indices, buckets: Indices) -> tuple[Indices, NDArray[np.int32], Floats]:
        """Turn the output of `ngram_buckets` into the rows, columns and values of a sparse TF-IDF matrix."""
        words, set_before = self._bitmap
        # The shift leaves a bucket's own bit on top, and under it those of the earlier buckets in its word.
        bits = words.take(buckets >> 5) << (~buckets & 31).astype(np.uint32)
        known = np.flatnonzero(bits >= 1 << 31)
        rows, columns = rows[known], set_before.take(buckets[known] >> 5) + np.bitwise_count(bits[known]) - 1
        values = self.idf.take(columns)
        return rows, columns, (values / (np.bincount(rows, values**2) ** self.norm_power)[rows]).astype(np.float32)


@dataclass
class NgramScorer:
    vocabulary: NgramVocabulary
    weights: Floats
    bias: Floats

    def logits(self, segments: Sequence[Segment]) -> Floats:
        """Return the logits as an array of shape (segments, outputs)."""
        from scipy.sparse import coo_array  # It takes a tenth of a second, which a parser's process is spared.

        logits = self.bias[None].repeat(len(segments), axis=0)
        for rows, buckets, string_of in segment_buckets(segments):
            rows, columns, values = self.vocabulary.weigh(rows, buckets)
            weighed = coo_array((values, (rows, columns)), shape=(string_of.max(initial=0) + 1, len(self.weights)))
            logits += (weighed @ self.weights).reshape(-1, len(self.bias))[string_of]
        return logits

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        return {
            "buckets": self.vocabulary.buckets.astype(np.int32),
            "idf": self.vocabulary.idf.astype(np.float16),
            "weights": self.weights.astype(np.float16),
            "bias": self.bias,
            "norm_power": np.array(self.vocabulary.norm_power),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[np.generic]]) -> "NgramScorer":
        vocabulary = NgramVocabulary(
            arrays["buckets"].astype(np.int64), arrays["idf"].astype(np.float32), float(arrays.get("norm_power", 0.5))
        )
        return cls(vocabulary, arrays["weights"].astype(np.float32, order="C"), arrays["bias"].astype(np.float32))
