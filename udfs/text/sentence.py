"""A sentence split into words and punctuation, with their offsets."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from smallprint.udfs.text.ngrams import Indices

Span = tuple[int, int]
"""The offset of a first character, and of the one after the last."""

# As the Penn Treebank splits them: "do", "n't", "child", "'s".
_WORD = re.compile(r"(?i:\w+?(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ll|ve|d|m)\b)|\w+|[^\w\s]")
# The same for a text without an apostrophe, and several times quicker.
_PLAIN_WORD = re.compile(r"\w+|[^\w\s]")


class Sentence:
    def __init__(self, text: str, spans: Sequence[Span] | None = None) -> None:
        self.text = text
        word = _WORD if "'" in text or "’" in text else _PLAIN_WORD
        self.spans = list(map(re.Match.span, word.finditer(text)) if spans is None else spans)
        self.words = [text[start:end] for start, end in self.spans]

    @classmethod
    def of_words(cls, words: Sequence[str]) -> "Sentence":
        ends = np.cumsum([len(word) + 1 for word in words]).tolist()
        return cls(" ".join(words), [(end - 1 - len(word), end - 1) for word, end in zip(words, ends, strict=True)])

    @cached_property
    def lower(self) -> list[str]:
        lower = list(map(str.lower, self.words))
        return [word.replace("’", "'") for word in lower] if "’" in self.text else lower

    def first_tokens(self, offsets: Indices) -> Indices:
        """Return each word's first token, given the tokens' offsets. "Not" in "cannot" gets the token around it."""
        starts, ends = np.fromiter(chain.from_iterable(self.spans), np.int64).reshape(-1, 2).T
        own = np.searchsorted(offsets[:, 0], starts)
        starts_inside = np.append(offsets[:, 0], ends[-1:])[own] < ends
        return np.where(starts_inside, own, np.maximum(own - 1, 0))
