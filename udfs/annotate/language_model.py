"""The model of a language other than English. It gives each passage's stance on each topic, by logistic regressions.

Its features are the beginnings of words, their pairs, and which of the language's cues occur, alone and two at a time.
With a few thousand examples, this reads better than the n-gram network that English has.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from smallprint.conf.errors import InputError
from smallprint.conf.language import LANGUAGES, WEIGHTS, folded, load_languages
from smallprint.conf.settings import fingerprint
from smallprint.models.logistic import sigmoid
from smallprint.udfs.text.language_forms import english_months
from smallprint.udfs.text.ngrams import Floats, NgramScorer
from smallprint.udfs.text.segment import Segment

if TYPE_CHECKING:
    from scipy import sparse

REGIONAL = "regional"
"""A topic that is no label: the passage's rights are only for the people of the places that it or its headings name."""
PRIVACY = "privacy"
"""A topic that is no label: the passage is about the handling of personal data."""

_WORD = re.compile(r"[a-z]+|\d+|[@:?]")
_STEM_LETTERS = 6
_FRAGMENT_WORDS = 6
_PAIR_NORM_POWER, _CONTEXT_SHARE = 0.2, 0.4
_REMEMBERED_WORDS = 100_000


class Features(NamedTuple):
    stems: list[Segment]
    """The passages with each word cut to its beginning, for an n-gram scorer."""
    cues: "sparse.csr_array"
    """Of shape (passages, features)."""


class Featurizer:
    """Turns the passages of one language into features."""

    def __init__(self, code: str) -> None:
        groups = [*load_languages()[code].cues.values(), " ".join(english_months(code)), "@"]
        patterns = ["|".join(map(re.escape, folded(words).split())).replace(r"\*", ".*") for words in groups]
        self._patterns = [re.compile(pattern) for pattern in (*patterns, r"(?:19|20)\d\d", r"\d{5}")]
        self._cues_of = lru_cache(_REMEMBERED_WORDS)(self._find_cues)
        self.id = fingerprint(patterns, length=8)
        """Weights fit only the cues that they were trained with."""

    def __call__(self, passages: Sequence[Segment]) -> Features:
        """The passages come from `in_context`."""
        from scipy import sparse

        read = cache(self._read)
        own, around = (np.zeros((len(passages), len(self._patterns)), bool) for _ in range(2))
        stems, forms = [], []
        for at, (text, context, kind, block) in enumerate(passages):
            (words, cues), (context_words, context_cues) = read(text), read(context)
            own[at, cues] = around[at, context_cues] = True
            stems.append(Segment(words, context_words, kind, block))
            forms.append((kind == "heading", kind == "link", text.endswith("?"), words.count(" ") < _FRAGMENT_WORDS))
        first, second = np.triu_indices(len(self._patterns), 1)
        pairs = sparse.csr_array(own[:, first] & own[:, second], dtype=np.float32)
        pairs = pairs.multiply(np.maximum(pairs.sum(axis=1), 1)[:, None] ** -_PAIR_NORM_POWER)
        plain = sparse.csr_array(np.hstack([own, _CONTEXT_SHARE * around, forms]))
        return Features(stems, sparse.hstack([plain, pairs], "csr", np.float32))

    def _read(self, text: str) -> tuple[str, list[int]]:
        words = _WORD.findall(folded(text))
        return " ".join(word[:_STEM_LETTERS] for word in words), [at for word in words for at in self._cues_of(word)]

    def _find_cues(self, word: str) -> list[int]:
        return [at for at, pattern in enumerate(self._patterns) if pattern.fullmatch(word)]


@dataclass
class LanguageModel:
    """Has two outputs a topic: whether the passage takes a stand on it, and whether that stand is a no."""

    featurizer: Featurizer
    topics: list[str]
    stems: NgramScorer
    cue_weights: Floats

    def probabilities(self, passages: Sequence[Segment]) -> tuple[Floats, Floats]:
        """Return the probability of a stand, and of that being a refusal or denial. Each is (passages, topics)."""
        stems, cues = self.featurizer(passages)
        stands, noes = np.hsplit(sigmoid(self.stems.logits(stems) + cues @ self.cue_weights), 2)
        return stands, noes

    def arrays(self) -> dict[str, Any]:
        own = {"topics": np.array(self.topics), "cues": np.array(self.featurizer.id)}
        return self.stems.arrays() | own | {"cue_weights": self.cue_weights.astype(np.float16)}


@cache
def language_model(code: str) -> LanguageModel:
    """Load the weights in the language's folder."""
    with np.load(LANGUAGES / code / WEIGHTS, allow_pickle=False) as stored:
        arrays = dict(stored)
    featurizer = Featurizer(code)
    if arrays["cues"] != featurizer.id:
        raise InputError(f"The cues in {LANGUAGES / code} have changed. Run `smallprint train languages` again.")
    cue_weights = arrays["cue_weights"].astype(np.float32)
    return LanguageModel(featurizer, arrays["topics"].tolist(), NgramScorer.from_arrays(arrays), cue_weights)
