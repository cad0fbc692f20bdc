"""Fits the gate, which says whether a page is a privacy policy."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from smallprint.udfs.clean.policy_gate import BUCKETS, Gate, line_scales, page_shape, page_words, word_buckets
from smallprint.udfs.learn.regression import fit_logistic
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.word_hasher import HashedLines, WordHasher

_LINE_PENALTY, _PAGE_PENALTY = 3.0, 0.1
_WORD_SCALE = 3
"""Spares a page's words most of the penalty, which its few features of shape still bear."""
# To refuse a policy is worse than to judge a page that is none.
_POLICY_WEIGHT = 2.5
_GATE_FOLDS = 3
_SHORTENED_SHARE, _SHORTENED_OTHERS, _SENTENCE_CHARACTERS = 0.08, 0.4, 70
_SHORT_PAGE, _LONGEST_FRAME = 60, 150
"""In lines."""
_FRAMED = 2
"""How often each short page is also set inside a page that is no policy, which is its frame."""


class GatePage(NamedTuple):
    """A page that was labelled as a policy, or as none."""

    lines: list[str]
    cited: list[bool]
    """For each line, whether it is known to make a disclosure."""
    is_policy: bool


def gate_page(segments: Sequence[Segment], evidence: Collection[int], *, is_policy: bool) -> GatePage:
    """Return the lines that the gate reads of a text. `evidence` has the positions of its disclosures."""
    judged = [at for at, segment in enumerate(segments) if segment.kind != "dialog"]
    return GatePage([segments[at].text for at in judged], [at in evidence for at in judged], is_policy)


def _with_variants(pages: Sequence[GatePage]) -> Iterator[tuple[int, GatePage]]:
    """Yield each page with its number, and then the pages that are made from it."""
    random = np.random.default_rng(0)
    frames = [page.lines for page in pages if not page.is_policy]
    for number, page in enumerate(pages):
        yield number, page
        made = []
        # Crawls hold few policies of a few sentences, and those must pass too.
        sentences = [line for line in compress(page.lines, page.cited) if len(line) > _SENTENCE_CHARACTERS]
        if sentences and random.random() < _SHORTENED_SHARE:
            made.append(["Privacy Policy", *random.permutation(sentences)[: random.integers(1, 5)].tolist()])
        # Or every short page would pass.
        if not page.is_policy and random.random() < _SHORTENED_OTHERS:
            start = int(random.integers(len(page.lines)))
            made.append(page.lines[start : start + int(random.integers(1, 8))])
        # The archives mostly cut a policy out of its page. A crawl keeps the menus and teasers around it.
        for _ in range(_FRAMED * (len(page.lines) <= _SHORT_PAGE)):
            frame = frames[random.integers(len(frames))][:_LONGEST_FRAME]
            middle = int(random.integers(len(frame) + 1))
            made.append([*frame[:middle], *page.lines, *frame[middle:]])
        yield from ((number, GatePage(lines, [], page.is_policy)) for lines in made)


def fit_gate(labelled: Iterable[GatePage]) -> Gate:
    """Fit the policy gate: a model of lines, then a model of pages on the lines' cross-validated scores."""
    lexicon, originals = WordHasher(), [page for page in labelled if page.lines]
    rows = [_line_matrix(lexicon.read(_telling_lines(page))) for page in originals]

    def fit_lines(used: Sequence[int]) -> tuple[Floats, float]:
        answers = np.concatenate([np.full(rows[at].shape[0], originals[at].is_policy, np.float32) for at in used])
        matrix = sparse.vstack([rows[at] for at in used], format="csr")
        weights, bias = fit_logistic(matrix, answers[:, None], np.ones_like(answers)[:, None], _LINE_PENALTY)
        return weights[:, 0], float(bias[0])

    numbers = range(len(originals))
    unseen = [fit_lines([at for at in numbers if at % _GATE_FOLDS != fold]) for fold in range(_GATE_FOLDS)]
    pages = [(at, lexicon.read(page.lines), page.is_policy) for at, page in _with_variants(originals)]
    shapes = np.stack([page_shape(page, word_buckets(page), *unseen[at % _GATE_FOLDS]) for at, page, _ in pages])
    means = shapes.mean(axis=0)
    bags = [page_words(word_buckets(page)) for _, page, _ in pages]
    words = sparse.vstack([sparse.csr_array((v, c, [0, len(c)]), shape=(1, 2 * BUCKETS)) for c, v in bags])
    answers = np.array([[is_policy] for _, _, is_policy in pages], np.float32)
    matrix = sparse.hstack([_WORD_SCALE * words, shapes - means], format="csr", dtype=np.float32)
    weights, bias = fit_logistic(matrix, answers, 1 + (_POLICY_WEIGHT - 1) * answers, _PAGE_PENALTY)
    page_weights, shape_weights = np.split(weights[:, 0], [2 * BUCKETS])
    return Gate(*fit_lines(numbers), _WORD_SCALE * page_weights, shape_weights, float(bias[0] - shape_weights @ means))


def _telling_lines(page: GatePage) -> list[str]:
    """Return all the lines of a page that is no policy. Of a policy, the cited ones, and a short one's sentences."""
    is_short = len(page.lines) <= _SHORT_PAGE
    return [
        line
        for line, is_cited in zip(page.lines, page.cited, strict=True)
        if not page.is_policy or is_cited or (is_short and len(line) > _SENTENCE_CHARACTERS)
    ]


def _line_matrix(page: HashedLines) -> sparse.csr_array:
    values = np.repeat(line_scales(page), np.diff(page.bounds))
    matrix = sparse.csr_array(
        (values, word_buckets(page), page.bounds), shape=(len(page.bounds) - 1, BUCKETS), copy=True
    )
    matrix.sum_duplicates()
    return matrix
