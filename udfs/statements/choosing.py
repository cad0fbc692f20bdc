"""Chooses the passages that are read for each topic, and those of them that the stance encoder reads again."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.label import Labels
from smallprint.conf.term import bundled_terms
from smallprint.conf.topic import SELLS, load_topics
from smallprint.udfs.annotate.stances import stance_probabilities
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.statement import AFFIRMS, BLANK, DENIES, REFUSES, STANCES
from smallprint.udfs.text.ngrams import Floats, Indices

Flags = NDArray[np.bool_]

# Rights and terms may be stated once for each region. Of any other label, the best passages are enough.
_MOST_PASSAGES, _MOST_OF_PLAIN_LABEL = 8, 2
_LEAST_ON_TOPIC, _LEAST_FOR_BEST = -2.5, -4.5
"""Logits, below which a passage is not read for a topic."""
_MAY_REFUSE, _MAY_DENY, _SURE_OF_SALE = 0.005, 0.3, 0.8
_MOST_FOR_TERMS, _LEAST_DOUBT = 3, 0.02
_TAKING_A_STAND = [STANCES.index(AFFIRMS), STANCES.index(REFUSES)]


class PassageChooser:
    """Chooses pairs of a passage and a topic. A pair's row is the passage's position, and its column the topic's."""

    def __init__(self, topics: Sequence[str], labels: Labels, *, is_thorough: bool) -> None:
        """`is_thorough` has the stance encoder read each chosen passage. Otherwise it reads only those in doubt."""
        self._is_thorough = is_thorough
        self.column = {topic: at for at, topic in enumerate(topics)}
        self.is_label = np.array([topic in labels for topic in topics])
        self.is_right = np.array([topic in labels and labels[topic].is_right for topic in topics])
        self._most = np.where(self.is_label & ~self.is_right, _MOST_OF_PLAIN_LABEL, _MOST_PASSAGES)
        known = load_topics().values()
        of_terms = {topic for term in bundled_terms().values() for clue in term.clues for topic in clue.topics}
        of_terms &= {topic.id for topic in known if not topic.denial_meets}  # Findings rest on the rest.
        accusing = {topic.id for topic in known if topic.may_accuse}
        self._stakes = np.array([(topic in of_terms) + (topic in accusing) for topic in topics])

    def pairs(self, on_topic: Floats, is_judged: Flags, guesses: Sequence[Disclosure]) -> tuple[Indices, Indices]:
        """Return the rows and columns to read: each topic's likeliest passages, and those that a guess cites.

        `on_topic` has the logits that each passage is on each topic. No passage is read unless it `is_judged`.
        """
        on_topic = np.where(is_judged[:, None], on_topic, -np.inf)
        on_topic[:, self.column[BLANK]] = -np.inf  # A blank is read by its form alone.
        is_chosen = self._likeliest(on_topic)
        for guess in guesses:
            column = self.column[guess.label]
            for row in guess.evidence[: self._most[column]] or [guess.nearest]:
                is_chosen[row, column] = True
        rows = np.flatnonzero(is_chosen.any(axis=1) & is_judged)
        # The encoder gives all topics of a passage at once, so any that has a chance counts.
        has_a_chance = (on_topic[rows] > 2 * _LEAST_ON_TOPIC) & (self._is_thorough | (self._stakes > 0))
        places, columns = np.divmod(np.flatnonzero(is_chosen[rows] | has_a_chance), len(self.column))
        return rows[places], columns

    def to_reread(self, rows: Indices, columns: Indices, logits: Floats) -> Iterator[Indices]:
        """Yield the pairs for the encoder to read, in turns. The pairs' `logits` change between turns.

        Short of reading all, it reads those in doubt, and then the few passages that are likeliest to change a term.
        """
        is_wanted = self._is_thorough | self._is_in_doubt(stance_probabilities(logits), columns)
        is_read = np.bincount(rows, is_wanted)[rows] > 0
        if is_read.any():
            yield np.flatnonzero(is_read)
        on_terms = np.flatnonzero(self._stakes[columns])
        for _ in range(_MOST_FOR_TERMS if not is_read[on_terms].all() else 0):
            stands = stance_probabilities(logits[on_terms])[:, _TAKING_A_STAND]
            order = np.argsort(-stands.sum(axis=1), kind="stable")
            best = order[np.unique(columns[on_terms[order]], return_index=True)[1]]
            pairs, stands = on_terms[best], stands[best]
            doubts = stands.sum(axis=1) * (1 - stands.max(axis=1)) * self._stakes[columns[pairs]] * ~is_read[pairs]
            by_passage = np.bincount(rows[pairs], doubts)
            if by_passage.max() < _LEAST_DOUBT:
                return
            chosen = on_terms[rows[on_terms] == by_passage.argmax()]
            is_read[chosen] = True
            yield chosen

    def _is_in_doubt(self, probabilities: Floats, columns: Indices) -> Flags:
        """Return where word order may decide: a right that may be refused, a denial, and an unsure stance on sale."""
        may_refuse = self.is_right[columns] & (probabilities[:, STANCES.index(REFUSES)] > _MAY_REFUSE)
        may_deny = probabilities[:, STANCES.index(DENIES)] > _MAY_DENY
        return may_refuse | may_deny | ((columns == self.column[SELLS]) & (probabilities.max(axis=1) < _SURE_OF_SALE))

    def _likeliest(self, on_topic: Floats) -> Flags:
        """Return which passages to read for each topic, as flags of shape (passages, topics)."""
        ranked = np.sort(on_topic, axis=0)[::-1]
        last = ranked[np.minimum(self._most, len(ranked)) - 1, np.arange(len(self.column))]
        least = np.clip(ranked[0], _LEAST_FOR_BEST, _LEAST_ON_TOPIC)
        return on_topic >= np.maximum(last, least)
