"""The scorer's features, called cues: how a passage compares with a question's examples.

They mean the same for any question.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from smallprint.udfs.questions.claims import Claims
from smallprint.udfs.questions.encoder import Floats, Quantised, normalised, weights
from smallprint.udfs.questions.keywords import Keywords
from smallprint.udfs.questions.passages import Passage
from smallprint.udfs.questions.vocabulary import vocabulary
from smallprint.udfs.text.words import words

BACKGROUND = "background.npz"
_COMMON = 2.0
"""The rarity up to which a word says nothing."""
_RIDGE = 0.15


class ReadPassages(NamedTuple):
    """Passages, with all that the scorer and a correction need of them for one question."""

    passages: Sequence[Passage]
    names: list[str]
    cues: Floats
    """Of shape (passages, names)."""
    vectors: Quantised
    claims: Claims


@cache
def _background() -> dict[str, Any]:
    """Return the mean and the whitening matrix of the vectors of policies' sentences."""
    return {name: array.astype(np.float32) for name, array in weights(BACKGROUND).items()}


def whitened(vectors: Quantised) -> Floats:
    """Return unit vectors in which what all policies' sentences have in common is played down."""
    return normalised((normalised(vectors) - _background()["centre"]) @ _background()["whitening"])


class Cues:
    """Computes the features of passages for one question."""

    def __init__(
        self, question: str, yes: Sequence[str], no: Sequence[str], vectors: Quantised, claims: Claims
    ) -> None:
        """`vectors` are those of the question, and then of each example. `claims` are those of the examples."""
        self.keywords = keywords = Keywords(question, yes, no)
        self._yes, self._no = slice(1, len(yes) + 1), slice(len(yes) + 1, None)
        self._plain, self._white = normalised(vectors), whitened(vectors)
        self._directions = np.stack(
            [_direction(self._white[self._yes], len(yes)), _direction(self._white[1:], len(yes))]
        )
        ids = vocabulary().ids(keywords.words)
        self._by_rarity = _as_shares(keywords.is_in * np.maximum(vocabulary().rarity[ids] - _COMMON, 0.05))
        self._by_value = _as_shares(keywords.is_in * (keywords.values[ids] + 1e-3))
        contrast = np.maximum(0.7 * keywords.in_no[ids], vocabulary().shares[ids])
        self._needed = np.maximum(keywords.in_yes[ids] - contrast - 0.2, 0)
        self._pairs = {pair for text in (question, *yes) for pair in pairwise(words(text))}
        self._denies = claims.denies[: len(yes)]
        self._no_is_opposite = max(map(self._opposite, claims.denies[len(yes) :]))
        # The known topics that the examples affirm on the side of yes alone. Most questions have none.
        own = np.maximum(claims.affirms[: len(yes)].mean(axis=0) - claims.affirms[len(yes) :].mean(axis=0), 0) ** 2
        self._topics = own * own.max() / (own.sum() + 1e-6)

    def _opposite(self, denies: float) -> float:
        """Return how far a probability of denial is from the nearest quarter of the examples that say yes.

        Only the nearest count, since some of those examples may be denials and others not.
        """
        distances = np.sort(np.abs(self._denies - denies))
        return float(distances[: -(-len(distances) // 4)].mean())

    def of(self, passage: Passage, vector: Quantised, claim: Claims) -> dict[str, float]:
        """Return a passage's features by name, in the order that the scorer's weights expect."""
        return self._of_meaning(vector) | self._of_words(passage) | self._of_claim(claim) | self._of_form(passage)

    def _of_meaning(self, vector: Quantised) -> dict[str, float]:
        """Return the features that compare a passage's vector with those of the question and its examples."""
        white = whitened(vector)
        like_yes, unlike_no = self._directions @ white
        cues = {"like_yes": like_yes, "unlike_no": unlike_no}
        for name, cosines in (("plain", self._plain @ normalised(vector)), ("white", self._white @ white)):
            cues |= self._by_side(name, cosines)
        return cues

    def _of_words(self, passage: Passage) -> dict[str, float]:
        """Return the features that say which of the question's keywords a passage has and lacks."""
        keywords, said = self.keywords, words(passage.whole)
        ids = np.unique(vocabulary().ids(said))
        values, matched = keywords.values[ids], keywords.likeness[ids].max(axis=0)
        whole, own, heading = keywords.scores(vocabulary().of_texts([passage.whole, passage.text, passage.heading]))
        pairs = [vocabulary().ids(pair) for pair in self._pairs.intersection(pairwise(said))]
        best, missing = ids[values.argmax()], self._needed * (1 - matched)
        return {
            "keywords": whole,
            "own_keywords": own,
            "heading": heading,
            "best_word": values.max(),
            "best_word_of_all": values.max() / max(keywords.values.max(), 1e-6),
            "best_in_yes": keywords.in_yes[best],
            "best_in_no": keywords.in_no[best],
            "best_in_question": keywords.in_question[best],
            "only_in_yes": (values * np.maximum(1 - keywords.in_no[ids] / (keywords.in_yes[ids] + 1e-3), 0)).max(),
            "most_missed": missing.max(),
            "share_missed": missing.sum() / (self._needed.sum() + 0.1),
            "best_pair": max((keywords.values[pair].min() for pair in pairs), default=0),
            **self._by_side("rare", self._by_rarity @ matched),
            **self._by_side("key", self._by_value @ matched),
        }

    def _of_claim(self, claim: Claims) -> dict[str, float]:
        """Return the features that compare what the stance model reads in one passage and in the examples."""
        denies, yes_denies = float(claim.denies), float(self._denies.mean())
        opposite = self._opposite(denies)
        return {
            "affirms_topic": float(self._topics @ claim.affirms),
            "lacks_topic": float(self._topics @ (1 - claim.affirms)),
            "opposite": opposite,
            "opposite_of_denial": opposite * yes_denies,
            "opposite_as_no": opposite * self._no_is_opposite,
            "denies": denies * (1 - 2 * yes_denies),
        }

    def _of_form(self, passage: Passage) -> dict[str, float]:
        """Return the features of length and layout."""
        return {
            "length": np.log(len(passage.whole.split())),
            "is_heading": passage.is_heading,
            "is_listed": bool(passage.lead_in),
        }

    def _by_side(self, name: str, likeness: Floats) -> dict[str, float]:
        """Summarise a passage's similarities to the question and to each example as five named features."""
        yes = np.sort(likeness[self._yes])
        sides = {"question": likeness[0], "best": yes[-1], "top": yes[-3:].mean(), "mean": yes.mean()}
        return {f"{name}_{side}": each for side, each in (sides | {"no": likeness[self._no].max()}).items()}


def _as_shares(rows: Floats) -> Floats:
    """Return the rows scaled to sum to 1."""
    return rows / rows.sum(axis=1, keepdims=True)


def _direction(vectors: Floats, yes: int) -> Floats:
    """Return the weights of a ridge regression whose target is 1 for the first `yes` vectors, and 0 for the rest."""
    targets = np.arange(len(vectors)) < yes
    inverse = np.linalg.inv(vectors @ vectors.T + _RIDGE * np.eye(len(vectors)))
    return (inverse @ targets @ vectors).astype(np.float32)
