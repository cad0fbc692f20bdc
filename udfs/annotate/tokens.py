"""Splits texts into an encoder's tokens."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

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
        self._ids = lru_cache(_REMEMBERED_WORDS)(self._find_ids)
        self._steps = lru_cache(_REMEMBERED_WORDS)(self._find_steps)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [list(chain.from_iterable(map(self._ids, text.split(" ")))) for text in texts]

    def offsets(self, text: str) -> Indices:
        steps = np.fromiter(chain.from_iterable(map(self._steps, text.split(" "))), np.int64).reshape(-1, 3)
        places = steps[:, :2] + (steps[:, 2].cumsum() - steps[:, 2])[:, None]
        return places[steps[:, 2] == 0]

    def _find_ids(self, word: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def _find_steps(self, word: str) -> tuple[int, ...]:
        """Return (start, end, 0) for each of the word's tokens, then (0, 0, distance to the next word), flattened."""
        offsets = self._tokenizer.encode(word, add_special_tokens=False).offsets
        return *(number for start, end in offsets for number in (start, end, 0)), 0, 0, len(word) + 1


def fastest_tokenizer(tokenizer: Tokenizer) -> TextTokenizer | CachedWordTokenizer:
    is_berts = (
        isinstance(tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer)
        and isinstance(tokenizer.normalizer, normalizers.BertNormalizer)
        and not any(" " in token.content for token in tokenizer.get_added_tokens_decoder().values())
    )
    return CachedWordTokenizer(tokenizer) if is_berts else TextTokenizer(tokenizer)
