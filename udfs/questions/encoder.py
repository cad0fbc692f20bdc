"""The bundled sentence encoder. `models/question_weights/README.md` is its card."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint import models
from smallprint.conf.settings import fingerprint
from smallprint.models.folder import TOKENIZER
from smallprint.models.identity import basis_of

FOLDER = Path(models.__file__).parent / "question_weights"
WIDTH = 384
_MOST_TOKENS = 96
Floats = NDArray[np.float32]
Packed = NDArray[np.int8]
"""Vectors as the lake keeps them. They are always used so, and so a kept one gives the same answer as a new one."""


@cache
def version() -> str:
    """Of all that decides a passage's vector, and its words in the index."""
    return fingerprint(basis_of("questions"), length=8)


def weights(name: str) -> dict[str, Any]:
    with np.load(FOLDER / name, allow_pickle=False) as stored:
        return dict(stored)


def packed(vectors: Floats) -> Packed:
    return np.round(127 * vectors / np.abs(vectors).max(axis=-1, keepdims=True)).astype(np.int8)


def unit(vectors: NDArray[Any]) -> Floats:
    floats = vectors.astype(np.float32)
    return floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9)


class SentenceEncoder:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        from smallprint.models.runtimes.on_cpu import OnnxEncoder

        self._runtime = OnnxEncoder(FOLDER, threads=1)
        self._tokenizer = Tokenizer.from_file(str(FOLDER / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True

    def encode(self, sentences: Iterable[str]) -> Packed:
        tokens = [self._tokenizer.encode(sentence).ids for sentence in sentences]
        means = [states.mean(axis=0) for (states,) in self._runtime.run(tokens, ["states"])]
        return packed(np.array(means, np.float32).reshape(-1, WIDTH))


@cache
def sentence_encoder() -> SentenceEncoder:
    return SentenceEncoder()
