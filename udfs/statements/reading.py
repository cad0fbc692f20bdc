"""Reads texts into statements: which passages are on each topic, the stance of each, and whom it is for."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from smallprint.conf.label import Labels
from smallprint.conf.topic import load_topics
from smallprint.models.stances import NGRAM_NETWORK, stance_arrays
from smallprint.udfs.annotate.stances import NgramNetwork, bundled_encoder, in_context, stance_probabilities
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.choosing import PassageChooser
from smallprint.udfs.statements.forms import statements_by_form
from smallprint.udfs.statements.placing import placed
from smallprint.udfs.statements.statement import (
    AFFIRMS,
    DENIES,
    DENIES_IN_PART,
    MENTIONS,
    REFUSES,
    SILENT,
    STANCES,
    Statement,
)
from smallprint.udfs.statements.ticked_rows import with_rows_marked_no
from smallprint.udfs.text.ngrams import Floats, Indices, in_one_call
from smallprint.udfs.text.segment import Segment

_ENCODER_SHARE = 0.85
_SUREST_GUESS, _UNCITED = 5.0, -0.4
_AGAINST_FALSE_GAPS = 1.2
"""Added to the log-odds of every disclosure, since a false gap accuses a business."""
_MOST_AGAINST_A_RIGHT = -1.5
"""The scorers miss grants in plain words, which the stance models were taught."""
_PARTIAL_EXCESS = 0.7
"""Takes back the double weight that partial denials have in training."""
_ANNOUNCES = 0.3
"""The least probability that a heading, or an entry in a table of contents, only announces a disclosure."""
_LEAST_PROBABILITY, _DOUBTS_A_GRANT = 0.5, 0.25
_DISCLOSING = [STANCES.index(AFFIRMS), STANCES.index(DENIES)]
_MOVABLE = [*_DISCLOSING, STANCES.index(MENTIONS), STANCES.index(SILENT)]
_IS_DISCLOSING = np.isin(_MOVABLE, _DISCLOSING)


@cache
def _ngram_network() -> NgramNetwork:
    return NgramNetwork.from_arrays(stance_arrays(NGRAM_NETWORK))


class StatementReader:
    """Weighs what a model's scorers found against what the stance models read there."""

    def __init__(self, labels: Labels, *, is_thorough: bool, threads: int = 1) -> None:
        """`is_thorough` has the stance encoder read each passage. Otherwise it reads only those in doubt."""
        self._labels, self._network, self._threads = labels, _ngram_network(), threads
        self._topics = self._network.topics
        self._chooser = PassageChooser(self._topics, labels, is_thorough=is_thorough)
        self._dates = [label.id for label in labels.values() if label.is_date]
        self._denied_by_topics = {label for topic in load_topics().values() for label in topic.denial_meets}

    def read(self, segments: Sequence[Segment], guesses: Sequence[Disclosure]) -> list[Statement]:
        """Return the text's statements, each topic's likeliest first.

        `guesses` are what the scorers found: for each label, its probability and its best passages.
        """
        return self.read_all([segments], [guesses])[0]

    def read_all(
        self, texts: Sequence[Sequence[Segment]], guesses: Sequence[Sequence[Disclosure]]
    ) -> list[list[Statement]]:
        """Return what `read` does for each text. Several texts share the cost of each model's call."""
        passages = list(map(in_context, texts))
        by_stance = list(map(self._stances, passages, in_one_call(self._network.hidden, passages), guesses))
        by_form = statements_by_form(texts, self._dates)
        return placed(texts, list(map(self._joined, texts, by_stance, by_form, guesses)))

    def _joined(
        self,
        segments: Sequence[Segment],
        by_stance: tuple[list[Statement], list[Statement]],
        by_form: Sequence[Statement],
        guesses: Sequence[Disclosure],
    ) -> list[Statement]:
        """Return a text's statements from all their sources, in order, with at least one for each guess."""
        firm, nearest = by_stance
        statements = [*with_rows_marked_no(firm, segments), *by_form]
        for guess in guesses:
            if guess.label not in self._chooser.column and guess.label not in self._dates:
                statements += statements_of(guess, guess.label)
        spoken = {each.topic for each in statements}
        statements += [each for each in nearest if each.topic not in spoken and each.topic in self._labels]
        return sorted(statements, key=lambda each: (each.topic, -each.score, each.position))

    def _stances(
        self, passages: Sequence[Segment], hidden: Floats, guesses: Sequence[Disclosure]
    ) -> tuple[list[Statement], list[Statement]]:
        """Return the statements on the stance models' topics, and for each guess a `silent` one to fall back on."""
        guesses = [guess for guess in guesses if guess.label in self._chooser.column]
        is_judged = np.array([passage.kind != "dialog" for passage in passages])
        rows, columns = self._chooser.pairs(self._network.on_topic(hidden), is_judged, guesses)
        logits = self._network.logits(hidden[rows], columns)
        for pairs in self._chooser.to_reread(rows, columns, logits):
            encoder = bundled_encoder(self._threads)
            reread, places = np.unique(rows[pairs], return_inverse=True)
            careful = np.array([encoder.logits(passages[row]) for row in reread.tolist()])[places, columns[pairs]]
            logits[pairs] += _ENCODER_SHARE * (careful - logits[pairs])
        logits[:, STANCES.index(DENIES_IN_PART)] -= _PARTIAL_EXCESS
        probabilities = _shifted(stance_probabilities(logits), self._shifts(guesses, len(passages))[rows, columns])
        is_title = np.array([passages[row].kind in ("heading", "link") for row in rows.tolist()], bool)
        announcing = np.flatnonzero(is_title & self._chooser.is_label[columns])
        probabilities[announcing] *= 1 - _ANNOUNCES
        probabilities[announcing, STANCES.index(MENTIONS)] += _ANNOUNCES
        return self._firm(rows, columns, probabilities), self._nearest(rows, columns, probabilities, guesses)

    def _shifts(self, guesses: Sequence[Disclosure], passages: int) -> Floats:
        """Return what the guesses add to the log-odds of disclosing, with shape (passages, topics)."""
        scores, columns = np.array([each.score for each in guesses]), [self._chooser.column[g.label] for g in guesses]
        odds = np.clip(np.log((scores + 1e-4) / (1 - scores + 1e-4)), -_SUREST_GUESS, _SUREST_GUESS).astype(np.float32)
        uncited = np.zeros((1, len(self._topics)), np.float32)
        uncited[0, columns] = np.minimum(odds, _UNCITED) + _AGAINST_FALSE_GAPS
        shifts = uncited.repeat(passages, axis=0)
        for guess, column, cited in zip(guesses, columns, odds + _AGAINST_FALSE_GAPS, strict=True):
            # A denial of sale is a statement on `sells`, and no sign that the passage grants the opt-out.
            if not (guess.denied and guess.label in self._denied_by_topics):
                for row in guess.evidence:
                    shifts[row, column] = cited
        return np.maximum(shifts, np.where(self._chooser.is_right, _MOST_AGAINST_A_RIGHT, -np.inf).astype(np.float32))

    def _firm(self, rows: Indices, columns: Indices, probabilities: Floats) -> list[Statement]:
        """Return a statement for each passage that is likelier than not to be on its topic.

        One that takes no stance beyond doubt only mentions the topic.
        """
        stances, scores = probabilities[:, :-1].argmax(axis=1), probabilities[:, :-1].max(axis=1)
        on_topic = 1 - probabilities[:, -1]
        may_refuse = (stances == STANCES.index(AFFIRMS)) & (probabilities[:, STANCES.index(REFUSES)] > _DOUBTS_A_GRANT)
        is_firm = (scores >= _LEAST_PROBABILITY) & ~may_refuse
        stances = np.where(is_firm, stances, STANCES.index(MENTIONS))
        scores = np.where(stances == STANCES.index(MENTIONS), 1 - probabilities[:, _DISCLOSING].sum(axis=1), scores)
        found = zip(*(each[on_topic >= 0.5].tolist() for each in (columns, stances, scores, rows)), strict=True)
        return [Statement(self._topics[at], STANCES[stance], round(score, 4), row) for at, stance, score, row in found]

    def _nearest(
        self, rows: Indices, columns: Indices, probabilities: Floats, guesses: Sequence[Disclosure]
    ) -> list[Statement]:
        best = {guess.label: (0.0, guess.nearest) for guess in guesses}
        disclosing = probabilities[:, _DISCLOSING].sum(axis=1).tolist()
        for probability, row, column in zip(disclosing, rows.tolist(), columns.tolist(), strict=True):
            if (topic := self._topics[column]) in best:
                best[topic] = max(best[topic], (probability, row))
        return [Statement(topic, SILENT, round(1 - probability, 4), at) for topic, (probability, at) in best.items()]


def statements_of(guess: Disclosure, topic: str) -> list[Statement]:
    """Return a label's statements as its own scorer has them, for a label or question that is no topic of ours."""
    stance = DENIES if guess.denied else AFFIRMS
    made = [Statement(topic, stance, guess.score, position, (position,)) for position in guess.evidence]
    return made or [Statement(topic, SILENT, round(1 - guess.score, 4), guess.nearest)]


def _shifted(probabilities: Floats, shifts: Floats) -> Floats:
    """Move probability between disclosing and saying nothing. The scorers cannot tell a refusal, so that stays."""
    movable = probabilities[:, _MOVABLE]
    weights = movable * np.exp(np.outer(shifts, _IS_DISCLOSING))
    shifted = probabilities.copy()
    shifted[:, _MOVABLE] = weights * (movable.sum(axis=1) / (weights.sum(axis=1) + 1e-12))[:, None]
    return shifted
