"""Splits texts into an encoder's tokens."""

from array import array
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from tokenizers import Tokenizer, normalizers, pre_tokenizers

from smallprint.udfs.text.ngrams import Indices

_REMEMBERED_WORDS = 100_000


class TextTokenizer:
    """Tokenizes each text whole, which suits any tokenizer."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def offsets(self, text: str) -> Indices:
        return np.array(self._tokenizer.encode(text, add_special_tokens=False).offsets, np.int64).reshape(-1, 2)


class CachedWordTokenizer:
    """Tokenizes each distinct word once. It is several times faster, for a tokenizer that ignores neighbours."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._word = lru_cache(_REMEMBERED_WORDS)(self._split)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [[token for ids, _ in map(self._word, text.split(" ")) for token in ids] for text in texts]

    def offsets(self, text: str) -> Indices:
        steps = np.frombuffer(b"".join([own for _, own in map(self._word, text.split(" "))]), np.int64).reshape(-1, 3)
        return (steps[:, :2] + steps[:, 2:].cumsum(axis=0))[steps[:, 2] == 0]

    def _split(self, word: str) -> tuple[tuple[int, ...], bytes]:
        """Return the ids of the word's tokens; and (start, end, 0) for each, then (0, 0, distance to the next word)."""
        encoding = self._tokenizer.encode(word, add_special_tokens=False)
        steps = [number for start, end in encoding.offsets for number in (start, end, 0)]
        return tuple(encoding.ids), array("q", [*steps, 0, 0, len(word) + 1]).tobytes()


def fastest_tokenizer(tokenizer: Tokenizer) -> TextTokenizer | CachedWordTokenizer:
    """Set the tokenizer to take texts as they are, and return the quickest wrapper that gives the same tokens."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A policy that says "[SEP]" means the five characters.
    tokenizer.encode_special_tokens = True
    is_berts = (
        isinstance(tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer)
        and isinstance(tokenizer.normalizer, normalizers.BertNormalizer)
        and not any(" " in token.content for token in tokenizer.get_added_tokens_decoder().values())
    )
    return CachedWordTokenizer(tokenizer) if is_berts else TextTokenizer(tokenizer)
