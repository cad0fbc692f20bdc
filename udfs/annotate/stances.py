"""The two stance models. Each gives, for a passage and a topic, the probability of every stance.

The n-gram network reads a whole text in a millisecond, and finds the passages on each topic. The encoder reads word
order too, and is asked only about those passages.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from smallprint.models.folder import TOKENIZER, WEIGHTS
from smallprint.models.logistic import sigmoid
from smallprint.models.session import open_session
from smallprint.models.stances import FOLDER
from smallprint.udfs.annotate.tokens import fastest_tokenizer
from smallprint.udfs.text.lead_ins import lead_ins
from smallprint.udfs.text.ngrams import Floats, Indices, NgramScorer
from smallprint.udfs.text.segment import Segment, as_segments

_LEAD_IN_CHARACTERS, _HEADINGS_CHARACTERS = 160, 110
_CONTEXT_TOKENS, _PASSAGE_TOKENS = 44, 180
_REMEMBERED_PASSAGES = 30_000


def in_context(segments: Sequence[Segment]) -> list[Segment]:
    """Return the segments as the stance models read them: each context holds the nearest headings and the lead-in."""
    rows = []
    for (text, context, kind, block), lead_in in zip(segments, lead_ins(segments), strict=True):
        context = " > ".join(context.split(" > ")[-3 if kind == "cell" else -2 :])[-_HEADINGS_CHARACTERS:]
        if lead_in is not None:
            context = f"{context} | {segments[lead_in].text[-_LEAD_IN_CHARACTERS:]}"
        rows.append((text, f"{context} kind{kind}" if kind in ("heading", "link") else context, kind, block))
    return as_segments(rows)


def stance_probabilities(logits: Floats) -> Floats:
    """Turn logits of shape (..., 6) into probabilities in the order of `STANCES`.

    The last logit is of the passage being on the topic at all, and the others are of its stance if it is.
    """
    stances = np.exp(logits[..., :-1] - logits[..., :-1].max(axis=-1, keepdims=True))
    on_topic = sigmoid(logits[..., -1:])
    return np.concatenate([on_topic * stances / stances.sum(axis=-1, keepdims=True), 1 - on_topic], axis=-1)


@dataclass
class NgramNetwork:
    """Words and word pairs, one hidden layer, and an output for each topic and stance."""

    topics: list[str]
    first_layer: NgramScorer
    weights: Floats
    """Of shape (topics, 6, hidden units)."""
    bias: Floats

    def hidden(self, passages: Sequence[Segment]) -> Floats:
        """Return the hidden layer, of shape (passages, hidden units)."""
        return np.maximum(self.first_layer.logits(passages), 0)

    def on_topic(self, hidden: Floats) -> Floats:
        """Return the logit that each passage is on each topic, of shape (passages, topics)."""
        # In single precision the sums depend on BLAS's threads, which would break ties between repeated passages.
        return (hidden.astype(np.float64) @ self.weights[:, -1].T + self.bias[:, -1]).astype(np.float32)

    def logits(self, hidden: Floats, topics: Indices) -> Floats:
        """Return logits of shape (pairs, 6), for each row of `hidden` paired with the topic at its place."""
        return np.einsum("ph,psh->ps", hidden, self.weights[topics]) + self.bias[topics]

    def arrays(self) -> dict[str, Any]:
        output = {"topics": np.array(self.topics), "output": self.weights, "output_bias": self.bias}
        return self.first_layer.arrays() | output

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "NgramNetwork":
        return cls(arrays["topics"].tolist(), NgramScorer.from_arrays(arrays), arrays["output"], arrays["output_bias"])


class PassageTokenizer:
    """Lays a passage out for the stance encoder: [CLS] context [SEP] passage [SEP]."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = fastest_tokenizer(tokenizer)
        special = tokenizer.get_added_tokens_decoder()
        ids = {token.content: number for number, token in special.items()}
        self.start, self.separator, self.unknown = ids["[CLS]"], ids["[SEP]"], ids["[UNK]"]

    def encode(self, text: str) -> list[int]:
        return self._tokenizer.tokens([text])[0]

    def offsets(self, text: str) -> Indices:
        """Return the character offsets of the text's tokens, with shape (tokens, 2)."""
        return self._tokenizer.offsets(text)

    def tokens(self, text: str, context: str) -> list[int]:
        before, own = self._tokenizer.tokens([context, text])
        return [self.start, *before[-_CONTEXT_TOKENS:], self.separator, *own[:_PASSAGE_TOKENS], self.separator]


class StanceEncoder:
    """The fine-tuned encoder, in int8. It remembers recent passages, since policies repeat each other's."""

    def __init__(self, folder: Path, *, threads: int = 1) -> None:
        self._session = open_session(folder / WEIGHTS, threads=threads)
        self.tokenizer = PassageTokenizer(Tokenizer.from_file(str(folder / TOKENIZER)))
        self._read = lru_cache(_REMEMBERED_PASSAGES)(self._run)

    def logits(self, passage: Segment) -> Floats:
        """Return logits of shape (topics, 6), with the topics of the n-gram network."""
        return self._read(passage.text, passage.context)

    def states(self, tokens: list[int]) -> Floats:
        """Return the states of an excerpt, of shape (1, tokens, width)."""
        return self._session.run(["states"], {"tokens": np.array([tokens], np.int64)})[0]

    def _run(self, text: str, context: str) -> Floats:
        # One passage a call: int8 takes its scales from the input, so in a batch passages would sway each other.
        tokens = np.array([self.tokenizer.tokens(text, context)], np.int64)
        return self._session.run(["stances"], {"tokens": tokens})[0][0]


@cache
def bundled_encoder(threads: int) -> StanceEncoder:
    return StanceEncoder(FOLDER, threads=threads)
