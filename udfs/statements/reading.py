"""Reads a text into statements: which passages are on each topic, the stance of each, and whom it is for."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.label import Labels
from smallprint.conf.region import reaches
from smallprint.conf.term import bundled_terms
from smallprint.conf.topic import POINTER, SELLS, load_topics
from smallprint.models.stances import FOLDER, NGRAM_NETWORK, stance_arrays
from smallprint.udfs.annotate.stances import NgramNetwork, StanceEncoder, in_context, stance_probabilities
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.forms import statements_by_form
from smallprint.udfs.statements.places import named_places
from smallprint.udfs.statements.scope import scope_at, scope_reader
from smallprint.udfs.statements.statement import (
    AFFIRMS,
    BLANK,
    DENIES,
    DENIES_IN_PART,
    MENTIONS,
    REFUSES,
    SILENT,
    STANCES,
    Statement,
)
from smallprint.udfs.statements.ticked_rows import with_rows_marked_no
from smallprint.udfs.statements.values import value_of
from smallprint.udfs.text.lead_ins import lead_ins
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment

Flags = NDArray[np.bool_]

# Rights and terms may be stated once for each region. Of any other label, the best passages are enough.
_MOST_PASSAGES, _MOST_OF_PLAIN_LABEL = 8, 2
_LEAST_ON_TOPIC, _LEAST_FOR_BEST = -2.5, -4.5
"""Logits, below which a passage is not read for a topic."""
_ENCODER_SHARE = 0.85
_MAY_REFUSE, _SURE_OF_SALE = 0.005, 0.8
_MOST_FOR_TERMS, _LEAST_DOUBT = 3, 0.02
_HIGH_STAKES = {"charges_fee", "verifies_opt_out", "gpc", "consent_by_use", "response_days", "retention_detail.vague"}
"""Topics on which one passage may accuse a business. Doubt about them counts double."""
_SUREST_GUESS, _UNCITED = 5.0, -0.4
_AGAINST_FALSE_GAPS = 0.5
"""Added to the log-odds of every disclosure, since a false gap accuses a business."""
_MOST_AGAINST_A_RIGHT = -1.5
"""The scorers miss grants in plain words, which the stance models were taught."""
_PARTIAL_EXCESS = 0.7
"""Takes back the double weight that partial denials have in training."""
_ANNOUNCES = 0.3
"""The least probability that a heading, or an entry in a table of contents, only announces a disclosure."""
_LEAST_PROBABILITY, _DOUBTS_A_GRANT = 0.5, 0.25
_DISCLOSING = [STANCES.index(AFFIRMS), STANCES.index(DENIES)]
_TAKING_A_STAND = [STANCES.index(AFFIRMS), STANCES.index(REFUSES)]
_EMPTY = [STANCES.index(MENTIONS), STANCES.index(SILENT)]


@cache
def _ngram_network() -> NgramNetwork:
    return NgramNetwork.from_arrays(stance_arrays(NGRAM_NETWORK))


@cache
def _stance_encoder(threads: int) -> StanceEncoder:
    return StanceEncoder(FOLDER, threads=threads)


class StatementReader:
    """Weighs what a model's scorers found against what the stance models read there."""

    def __init__(self, labels: Labels, *, is_thorough: bool, threads: int = 1) -> None:
        """`is_thorough` has the stance encoder read each passage. Otherwise it reads only those in doubt."""
        self._labels, self._network = labels, _ngram_network()
        self._is_thorough, self._threads = is_thorough, threads
        self._topics = self._network.topics
        self._column = {topic: at for at, topic in enumerate(self._topics)}
        self._is_label = np.array([topic in labels for topic in self._topics])
        self._is_right = np.array([topic in labels and labels[topic].is_right for topic in self._topics])
        self._most = np.where(self._is_label & ~self._is_right, _MOST_OF_PLAIN_LABEL, _MOST_PASSAGES)
        of_terms = {topic for term in bundled_terms().values() for clue in term.clues for topic in clue.topics}
        of_terms &= {
            topic.id for topic in load_topics().values() if not topic.denial_meets
        }  # Findings rest on the rest.
        self._stakes = np.array([(topic in of_terms) + (topic in _HIGH_STAKES) for topic in self._topics])

    def read(self, segments: Sequence[Segment], guesses: Sequence[Disclosure]) -> list[Statement]:
        """Return the text's statements, each topic's likeliest first.

        `guesses` are what the scorers found: for each label, its probability and its best passages.
        """
        known = [guess for guess in guesses if guess.label in self._column]
        statements, nearest = self._stances(segments, known)
        statements = with_rows_marked_no(statements, segments)
        dates = [label.id for label in self._labels.values() if label.is_date]
        statements += statements_by_form(segments, dates)
        for guess in guesses:
            if guess.label not in self._column and guess.label not in dates:
                statements += statements_of(guess, guess.label)
        spoken = {each.topic for each in statements}
        statements += [each for each in nearest if each.topic not in spoken and each.topic in self._labels]
        return _placed(sorted(statements, key=lambda each: (each.topic, -each.score, each.position)), segments)

    def _stances(
        self, segments: Sequence[Segment], guesses: Sequence[Disclosure]
    ) -> tuple[list[Statement], list[Statement]]:
        """Return the statements on the stance models' topics, and for each guess a `silent` one to fall back on."""
        passages = in_context(segments)
        hidden = self._network.hidden(passages)
        on_topic = self._network.on_topic(hidden)
        is_judged = np.array([segment.kind != "dialog" for segment in segments])
        on_topic[~is_judged] = -np.inf
        on_topic[:, self._column[BLANK]] = -np.inf  # A blank is read by its form alone.
        shifts = np.zeros_like(on_topic)
        is_candidate = self._likeliest(on_topic)
        for guess in guesses:
            column, cited = self._column[guess.label], guess.evidence[: self._most[self._column[guess.label]]]
            is_candidate[cited or [guess.nearest], column] = True
            shifts[:, column] = _shifts(guess, len(segments))
        shifts[:, self._is_right] = np.maximum(shifts[:, self._is_right], _MOST_AGAINST_A_RIGHT)
        is_candidate &= is_judged[:, None]
        # The encoder gives all topics of a passage at once, so any that has a chance counts.
        has_a_chance = (on_topic > 2 * _LEAST_ON_TOPIC) & (self._is_thorough | (self._stakes > 0))
        is_candidate |= is_candidate.any(axis=1, keepdims=True) & has_a_chance
        rows, columns = np.nonzero(is_candidate)
        logits = self._network.logits(hidden[rows], columns)
        for pairs in self._to_reread(rows, columns, logits):
            encoder = _stance_encoder(self._threads)
            read = {row: encoder.logits(passages[row]) for row in set(rows[pairs].tolist())}
            careful = np.stack([read[rows[pair]][columns[pair]] for pair in pairs])
            logits[pairs] += _ENCODER_SHARE * (careful - logits[pairs])
        logits[:, STANCES.index(DENIES_IN_PART)] -= _PARTIAL_EXCESS
        probabilities = _shifted(stance_probabilities(logits), shifts[rows, columns])
        is_title = np.array([segment.kind in ("heading", "link") for segment in segments])[rows]
        announcing = np.flatnonzero(is_title & self._is_label[columns])
        probabilities[announcing] *= 1 - _ANNOUNCES
        probabilities[announcing, STANCES.index(MENTIONS)] += _ANNOUNCES
        return self._firm(rows, columns, probabilities), self._nearest(rows, columns, probabilities, guesses)

    def _to_reread(self, rows: Indices, columns: Indices, logits: Floats) -> Iterator[Indices]:
        """Yield the pairs of a passage and a topic for the encoder to read, in turns. `logits` change between turns.

        Short of reading all, it reads those in doubt, and then the few passages that are likeliest to change a term.
        """
        is_read = np.isin(rows, rows[self._is_thorough | self._is_in_doubt(stance_probabilities(logits), columns)])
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
        """Return where word order may decide: a right that may be refused, and a stance on selling that is not sure."""
        may_refuse = self._is_right[columns] & (probabilities[:, STANCES.index(REFUSES)] > _MAY_REFUSE)
        return may_refuse | ((columns == self._column[SELLS]) & (probabilities.max(axis=1) < _SURE_OF_SALE))

    def _likeliest(self, on_topic: Floats) -> Flags:
        """Return which passages to read for each topic, as flags of shape (passages, topics)."""
        ranked = -np.sort(-on_topic, axis=0)
        last = ranked[np.minimum(self._most, len(ranked)) - 1, np.arange(len(self._topics))]
        least = np.clip(ranked[0], _LEAST_FOR_BEST, _LEAST_ON_TOPIC)
        return on_topic >= np.maximum(last, least)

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


def _shifts(guess: Disclosure, passages: int) -> Floats:
    """Return what a guess adds to each passage's log-odds of disclosing. It has no say in the stance."""
    odds = np.clip(np.log((guess.score + 1e-4) / (1 - guess.score + 1e-4)), -_SUREST_GUESS, _SUREST_GUESS)
    shifts = np.full(passages, min(odds, _UNCITED), np.float32)
    # A denial of sale is a statement on `sells`, and no sign that the passage grants the opt-out.
    if not (guess.denied and any(guess.label in topic.denial_meets for topic in load_topics().values())):
        shifts[guess.evidence] = odds
    return shifts + _AGAINST_FALSE_GAPS


def _shifted(probabilities: Floats, shifts: Floats) -> Floats:
    """Move probability between disclosing and saying nothing. The scorers cannot tell a refusal, so that stays."""
    movable = [*_DISCLOSING, *_EMPTY]
    weights = probabilities[:, movable] * np.exp(np.outer(shifts, np.isin(movable, _DISCLOSING)))
    shifted = probabilities.copy()
    shifted[:, movable] = weights * (probabilities[:, movable].sum(axis=1) / (weights.sum(axis=1) + 1e-12))[:, None]
    return shifted


def _placed(statements: list[Statement], segments: Sequence[Segment]) -> list[Statement]:
    """Give each statement its evidence, its scope and its value. What a refusal answers is no grant."""
    positions = {each.position for each in statements if each.stance != SILENT}
    limits, leading = scope_reader().limits(segments, max(positions, default=-1)), lead_ins(segments)
    scopes = {position: scope_at(limits, position) for position in positions}
    refused = {
        (each.topic, _answered(segments, leading, each.position)) for each in statements if each.stance == REFUSES
    }
    placed = []
    for each in statements:
        if (each.topic, each.position) in refused and each.stance == AFFIRMS:
            each = each._replace(stance=MENTIONS)
        if each.stance != SILENT:
            (included, excluded), lead_in = scopes[each.position], leading[each.position]
            evidence = (each.position,) if lead_in is None else (lead_in, each.position)
            if each.topic == POINTER:  # "See our California notice" is for Californians, whoever is addressed.
                included = _states_named(segments[each.position]) or included
            value = each.value or value_of(each.topic, segments[each.position].text)
            each = each._replace(evidence=evidence, included=included, excluded=excluded, value=value)
        placed.append(each)
    return placed


def _answered(segments: Sequence[Segment], leading: Sequence[int | None], position: int) -> int | None:
    """Return the segment that a passage answers: its lead-in, or for a cell the one before it in its row."""
    is_in_row = position and segments[position - 1].text in segments[position].context.split(" > ")
    return position - 1 if is_in_row else leading[position]


def _states_named(segment: Segment) -> tuple[str, ...]:
    named = {region for place in named_places([segment]) for region in place.regions}
    return tuple(sorted(region for region in named if reaches([region], "us")))
