"""Fits the model that says which of a policy's dates is that of its last update."""

from collections.abc import Iterable, Iterator

import numpy as np

from smallprint.conf.label import Labels
from smallprint.udfs.learn.examples import Judgement, LabelledText
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.statements.updated import candidates
from smallprint.udfs.text.ngrams import NgramScorer
from smallprint.udfs.text.segment import Segment

Case = tuple[Segment, bool, float]
"""Features, the answer and its weight."""

_PENALTY, _NORM_POWER = 0.6, 0.15


def _fit_cases(by_text: Iterable[list[Case]], penalty: float) -> NgramScorer:
    texts = list(filter(None, by_text))
    matrix = NgramMatrix(([case[0] for case in cases] for cases in texts), 2, _NORM_POWER)
    answers, weights = np.array([case[1:] for cases in texts for case in cases], np.float32).T
    return matrix.scorer(*matrix.fit(answers[:, None], weights, penalty))


def fit_dates(texts: Iterable[LabelledText], labels: Labels) -> NgramScorer:
    dated = [label.id for label in labels.values() if label.is_date]
    judged = ((text, judgement) for text in texts for judgement in map(text.judgement, dated) if judgement)
    return _fit_cases((list(_date_cases(*each)) for each in judged), _PENALTY)


def _date_cases(text: LabelledText, judgement: Judgement) -> Iterator[Case]:
    if not judgement.date and judgement.value != "no":
        return
    found = [each for each in candidates(text.segments) if text.read is None or each.position in text.read]
    same = [each for each in found if judgement.date and each.date.day.isoformat().startswith(judgement.date)]
    cited = [each for each in same if any(abs(each.position - at) <= 1 for at in judgement.evidence)]
    # With none cited, day and month were read in the other order. The same day elsewhere is neither right nor wrong.
    if cited or not judgement.date:
        yield from ((each.features, each in cited, text.weight) for each in found if each in cited or each not in same)
