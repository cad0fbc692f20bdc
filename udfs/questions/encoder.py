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
Quantised = NDArray[np.int8]
"""Vectors as the lake keeps them. They are always used so, and so a kept one gives the same answer as a new one."""


@cache
def version() -> str:
    """Of all that decides a passage's vector, and its words in the index."""
    return fingerprint(basis_of("questions"), length=8)


def weights(name: str) -> dict[str, Any]:
    """Return the arrays of one `.npz` file of the bundled question weights."""
    with np.load(FOLDER / name, allow_pickle=False) as stored:
        return dict(stored)


def quantised(vectors: Floats) -> Quantised:
    """Return vectors as 8-bit integers, each scaled so that its largest component is 127."""
    return np.round(127 * vectors / np.abs(vectors).max(axis=-1, keepdims=True)).astype(np.int8)


def normalised(vectors: NDArray[Any]) -> Floats:
    """Return vectors scaled to length 1 along the last axis."""
    floats = vectors.astype(np.float32)
    return floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9)


class SentenceEncoder:
    """Turns sentences into vectors, on one CPU thread."""

    def __init__(self) -> None:
        from tokenizers import Tokenizer

        from smallprint.models.runtimes.on_cpu import OnnxEncoder

        self._runtime = OnnxEncoder(FOLDER, threads=1)
        self._tokenizer = Tokenizer.from_file(str(FOLDER / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True

    def encode(self, sentences: Iterable[str]) -> Quantised:
        """Return the mean of each sentence's token states, quantised, in an array of shape (sentences, 384)."""
        tokens = [self._tokenizer.encode(sentence).ids for sentence in sentences]
        means = [states.mean(axis=0) for (states,) in self._runtime.run(tokens, ["states"])]
        return quantised(np.array(means, np.float32).reshape(-1, WIDTH))


@cache
def sentence_encoder() -> SentenceEncoder:
    """Return this process's one encoder, which is loaded on first use."""
    return SentenceEncoder()
