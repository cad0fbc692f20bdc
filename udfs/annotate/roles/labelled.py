"""Sentences with their PropBank roles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smallprint.udfs.text.ngrams import Indices


@dataclass
class RoleSentence:
    text: str
    words: list[str]
    frames: dict[int, list[str]]
    """For each verb's index, a BIO tag for each word."""


def word_spans(text: str, words: Sequence[str]) -> Indices | None:
    """Return each word's character offsets in the text, or None if the text spells the words otherwise."""
    spans, end = [], 0
    for word in words:
        if (start := text.find(word, end)) < 0 or text[end:start].strip():
            return None
        spans.append((start, end := start + len(word)))
    return np.array(spans).reshape(-1, 2)
