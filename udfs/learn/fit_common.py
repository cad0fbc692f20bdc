"""Fits the linear models that serve every model: is it a policy, and which date is the update."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse

from smallprint.conf.label import Labels
from smallprint.udfs.clean.policy_gate import BUCKETS, Gate, line_scales, page_shape, page_words, word_buckets
from smallprint.udfs.learn.examples import Judgement, LabelledText
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.learn.regression import fit_logistic
from smallprint.udfs.statements.updated import candidates
from smallprint.udfs.text.ngrams import Floats, NgramScorer
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.word_hasher import HashedLines, WordHasher

Case = tuple[Segment, bool, float]
"""Features, the answer and its weight."""

_DATE_PENALTY, _LINE_PENALTY, _PAGE_PENALTY = 0.6, 1.0, 0.1
_NORM_POWER = 0.15
# To refuse a policy is worse than to judge a page that is none.
_POLICY_WEIGHT = 2.5
_GATE_FOLDS = 3
_SHORTENED_SHARE, _SHORTENED_OTHERS, _SENTENCE_CHARACTERS = 0.08, 0.4, 70


def _fit_cases(by_text: Iterable[list[Case]], penalty: float) -> NgramScorer:
    texts = list(filter(None, by_text))
    matrix = NgramMatrix(([case[0] for case in cases] for cases in texts), 2, _NORM_POWER)
    answers, weights = np.array([case[1:] for cases in texts for case in cases], np.float32).T
    return matrix.scorer(*matrix.fit(answers[:, None], weights, penalty))


def fit_dates(texts: Iterable[LabelledText], labels: Labels) -> NgramScorer:
    dated = [label.id for label in labels.values() if label.is_date]
    judged = ((text, judgement) for text in texts for judgement in map(text.judgement, dated) if judgement)
    return _fit_cases((list(_date_cases(*each)) for each in judged), _DATE_PENALTY)


def _date_cases(text: LabelledText, judgement: Judgement) -> Iterator[Case]:
    if not judgement.date and judgement.value != "no":
        return
    found = [each for each in candidates(text.segments) if text.read is None or each.position in text.read]
    same = [each for each in found if judgement.date and each.date.day.isoformat().startswith(judgement.date)]
    cited = [each for each in same if any(abs(each.position - at) <= 1 for at in judgement.evidence)]
    # With none cited, day and month were read in the other order. The same day elsewhere is neither right nor wrong.
    if cited or not judgement.date:
        yield from ((each.features, each in cited, text.weight) for each in found if each in cited or each not in same)


def _pages(texts: Iterable[LabelledText]) -> Iterator[tuple[list[str], list[bool], bool]]:
    """Yield each page's lines, which of them were cited, and whether it is a policy. Some also come shortened."""
    random = np.random.default_rng(0)
    for text in texts:
        judged = [at for at, segment in enumerate(text.segments) if segment.kind != "dialog"]
        if not judged or text.read is not None:
            continue
        evidence = sorted({at for each in text.judgements for at in each.evidence})
        yield [text.segments[at].text for at in judged], np.isin(judged, evidence).tolist(), text.is_policy
        # Crawls hold few policies of a few sentences, and those must pass too.
        sentences = [text.segments[at].text for at in evidence if len(text.segments[at].text) > _SENTENCE_CHARACTERS]
        if sentences and random.random() < _SHORTENED_SHARE:
            lines = ["Privacy Policy", *random.permutation(sentences)[: random.integers(1, 5)].tolist()]
            yield lines, [False] * len(lines), True
        # Or every short page would pass.
        if not text.is_policy and random.random() < _SHORTENED_OTHERS:
            start = int(random.integers(len(judged)))
            lines = [text.segments[at].text for at in judged[start : start + int(random.integers(1, 8))]]
            yield lines, [False] * len(lines), False


def fit_gate(texts: Iterable[LabelledText]) -> Gate:
    """Fit the policy gate: a model of lines, then a model of pages on the lines' cross-validated scores."""
    lexicon, pages, is_policy, cited = WordHasher(), [], [], []
    for lines, marks, answer in _pages(texts):
        pages.append(lexicon.read(lines))
        cited.append(np.array(marks))
        is_policy.append(answer)
    # Lines that were cited as a disclosure, against all lines of the pages that are no policy.
    rows = [
        _line_matrix(page)[marks if policy else slice(None)]
        for page, policy, marks in zip(pages, is_policy, cited, strict=True)
    ]

    def fit_lines(used: Sequence[int]) -> tuple[Floats, float]:
        answers = np.concatenate([np.full(rows[at].shape[0], is_policy[at], np.float32) for at in used])[:, None]
        matrix = sparse.vstack([rows[at] for at in used], format="csr")
        weights, bias = fit_logistic(matrix, answers, np.ones_like(answers), _LINE_PENALTY)
        return weights[:, 0], float(bias[0])

    numbers = range(len(pages))
    unseen = [fit_lines([at for at in numbers if at % _GATE_FOLDS != fold]) for fold in range(_GATE_FOLDS)]
    shapes = np.stack(
        [page_shape(page, word_buckets(page), *unseen[at % _GATE_FOLDS]) for at, page in enumerate(pages)]
    )
    means = shapes.mean(axis=0)
    bags = [page_words(word_buckets(page)) for page in pages]
    words = sparse.vstack([sparse.csr_array((v, c, [0, len(c)]), shape=(1, 2 * BUCKETS)) for c, v in bags])
    answers = np.array(is_policy, np.float32)[:, None]
    matrix = sparse.hstack([words, shapes - means], format="csr", dtype=np.float32)
    weights, bias = fit_logistic(matrix, answers, 1 + (_POLICY_WEIGHT - 1) * answers, _PAGE_PENALTY)
    page_weights, shape_weights = np.split(weights[:, 0], [2 * BUCKETS])
    return Gate(*fit_lines(numbers), page_weights, shape_weights, float(bias[0] - shape_weights @ means))


def _line_matrix(page: HashedLines) -> sparse.csr_array:
    values = np.repeat(line_scales(page), np.diff(page.bounds))
    matrix = sparse.csr_array(
        (values, word_buckets(page), page.bounds), shape=(len(page.bounds) - 1, BUCKETS), copy=True
    )
    matrix.sum_duplicates()
    return matrix
