"""Answers a user's questions about a text. The encoder reads only a shortlist of its passages, and none twice."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from smallprint.conf.label import QUESTION_TOPIC
from smallprint.conf.questions import Question, Questions, latest_marks, wording
from smallprint.conf.settings import fingerprint
from smallprint.models.identity import basis_of
from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.questions.claims import ClaimReader, Claims, stance_reading
from smallprint.udfs.questions.correction import Correction
from smallprint.udfs.questions.cues import Cues, ReadPassages
from smallprint.udfs.questions.encoder import Quantised, sentence_encoder
from smallprint.udfs.questions.passages import ANSWERED_NO, Passage
from smallprint.udfs.questions.scorer import LogOdds, bundled_scorer
from smallprint.udfs.questions.shortlist import TextPassages, best_part
from smallprint.udfs.statements.reading import statements_of
from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.text.segment import Segment

Vectors = dict[str, Quantised]
"""Of the passages that the sentence encoder and the stance encoder have read, by a hash of encoder and passage."""
_MOST_EVIDENCE, _MARKED_ODDS, _KEPT_VECTORS, _KEPT_QUESTIONS = 3, 8.0, 20_000, 64


def question_id(name: str, question: Question) -> str:
    """A hash of all that decides its answers."""
    return f"{name}-{fingerprint(question, basis_of('questions'), length=8)}"


@lru_cache(_KEPT_VECTORS)
def _encoded(part: str) -> Quantised:
    """Return a sentence's vector. It is cached, since templates and versions of a policy share most sentences."""
    return sentence_encoder().encode([part])[0]


def _kept(kind: str, encode: Callable[[str], Quantised], text: str, known: Vectors) -> Quantised:
    """Return what an encoder makes of a text, from `known` or else newly added to it."""
    key = fingerprint(kind, text, length=16)
    if key not in known:
        known[key] = encode(text)
    return known[key]


class Classifier:
    """Scores passages for one question, from its example sentences and any passages that the user has marked."""

    def __init__(self, question: Question, claims: ClaimReader | None = None) -> None:
        """`claims` takes the place of the bundled reader while a new scorer is fitted."""
        self._claims = claims or bundled_scorer().claims
        vectors = np.stack([_encoded(each) for each in (question.question, *question.yes, *question.no)])
        readings = np.stack([stance_reading(each) for each in (*question.yes, *question.no)])
        self.cues = Cues(question.question, question.yes, question.no, vectors, self._claims(readings))
        marks = latest_marks(question)
        self._answers = {wording(each): False for each in question.no} | {wording(each): True for each in question.yes}
        self._answers |= {wording(mark.passage): mark.answer for mark in marks}
        self._correction = None
        if marks:
            passages = [Passage(mark.passage) for mark in marks]
            self._correction = Correction(self.read(passages, {}), np.array([mark.answer for mark in marks]))

    def read(self, passages: Sequence[Passage], known: Vectors) -> ReadPassages:
        """Return the passages with their features. What the two encoders had not read before is added to `known`."""
        vectors = np.stack([_kept("vector", _encoded, best_part(each, self.cues.keywords), known) for each in passages])
        texts = [each.whole.removesuffix(ANSWERED_NO) for each in passages]
        claims = self._claims(np.stack([_kept("stances", stance_reading, text, known) for text in texts]))
        is_answered_no = [each.whole.endswith(ANSWERED_NO) for each in passages]
        claims.denies[is_answered_no], claims.affirms[is_answered_no] = 1, 0
        rows = list(map(self.cues.of, passages, vectors, map(Claims, *claims)))
        cues = np.array([list(row.values()) for row in rows], np.float32)
        return ReadPassages(passages, list(rows[0]), cues, vectors, claims)

    def odds(self, passages: Sequence[Passage], known: Vectors) -> LogOdds:
        """Return for each passage the log odds that it answers yes. An example or a mark keeps its given answer."""
        read = self.read(passages, known)
        odds = bundled_scorer().odds(read.cues)
        if self._correction:
            odds += self._correction.shifts(read)
        for at, passage in enumerate(passages):
            if (answer := self._answers.get(wording(passage.whole))) is not None:
                odds[at] = _MARKED_ODDS if answer else -_MARKED_ODDS
        return odds

    def answer(self, name: str, text: TextPassages, known: Vectors) -> Disclosure:
        """Return the text's answer as a disclosure with the label `name`, scored by its best passage."""
        positions, nearest = text.shortlist(self.cues.keywords)
        if not positions:
            return Disclosure(name, 0.0, [], nearest, False)
        odds = self.odds([text.passages[position] for position in positions], known)
        order = np.argsort(-odds, kind="stable")
        evidence = [positions[at] for at in order[:_MOST_EVIDENCE] if odds[at] > 0]
        return Disclosure(name, round(float(sigmoid(odds.max())), 4), evidence, positions[order[0]], False)


classifier_of = lru_cache(_KEPT_QUESTIONS)(Classifier)


def as_statements(answer: Disclosure) -> list[Statement]:
    """Return an answer's statements: one that affirms for each passage that says yes, or else a silent one."""
    return statements_of(answer, QUESTION_TOPIC + answer.label)


def answers(questions: Questions, segments: Sequence[Segment], known: Vectors | None = None) -> list[Disclosure]:
    """Return a disclosure for each question. The vectors that had to be made are added to `known`."""
    if not questions:
        return []
    text, known = TextPassages(segments), {} if known is None else known
    return [classifier_of(question).answer(name, text, known) for name, question in questions.items()]
