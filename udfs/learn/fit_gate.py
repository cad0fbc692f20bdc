"""Fits the gate, which says whether a page is a privacy policy."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from smallprint.udfs.clean.policy_gate import (
    BUCKETS,
    LINE_COLUMNS,
    PAGE_COLUMNS,
    Gate,
    Terms,
    line_scales,
    page_features,
)
from smallprint.udfs.learn.regression import fit_logistic
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.word_hasher import WordHasher

_LINE_PENALTY, _PAGE_PENALTY = 0.5, 0.1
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
_FRAMED_LONG, _EMPTIED, _APPENDED = 0.3, 0.3, 0.1
"""The shares of long pages that are framed, and of policies that are also emptied of prose, or appended to terms."""
_MOST_PROSE_IN_FRAME, _LONGEST_MENU_ITEM = 0.25, 4
"""A share of its lines, and a number of words."""
_FEWEST_PAGES = 3
"""A feature of fewer labelled pages is dropped."""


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
    others = [page.lines for page in pages if not page.is_policy]
    # Terms make no frame: a sentence or two on privacy inside them is no policy.
    frames = [lines for lines in others if _prose_share(lines) < _MOST_PROSE_IN_FRAME]
    documents = [lines for lines in others if _prose_share(lines) >= _MOST_PROSE_IN_FRAME]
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
        for _ in range(_FRAMED if len(page.lines) <= _SHORT_PAGE else random.random() < _FRAMED_LONG):
            frame = frames[random.integers(len(frames))][:_LONGEST_FRAME]
            middle = int(random.integers(len(frame) + 1))
            made.append([*frame[:middle], *page.lines, *frame[middle:]])
        # Small sites often put their whole policy at the end of their terms.
        if page.is_policy and len(sentences) > 4 and random.random() < _APPENDED:
            made.append([*documents[random.integers(len(documents))][:_LONGEST_FRAME], *page.lines[:_SHORT_PAGE]])
        yield from ((number, GatePage(lines, [], page.is_policy)) for lines in made)
        # A policy's menus and headings, without its body, are no policy.
        bare = [line for line in page.lines if line.count(" ") < _LONGEST_MENU_ITEM and not line.endswith(".")]
        if page.is_policy and bare and random.random() < _EMPTIED:
            yield number, GatePage(bare, [], is_policy=False)


def _prose_share(lines: Sequence[str]) -> float:
    return sum(len(line) > _SENTENCE_CHARACTERS for line in lines) / len(lines)


def fit_gate(labelled: Iterable[GatePage]) -> Gate:
    """Fit the policy gate: a model of lines, then a model of pages on the lines' cross-validated scores."""
    lexicon, originals = WordHasher(), [page for page in labelled if page.lines]
    rows = [_line_matrix(Terms.of(lexicon.read(_telling_lines(page)))) for page in originals]

    def fit_lines(used: Sequence[int]) -> tuple[Floats, float]:
        answers = np.concatenate([np.full(rows[at].shape[0], originals[at].is_policy, np.float32) for at in used])
        matrix = sparse.vstack([rows[at] for at in used], format="csr")
        weights, bias = fit_logistic(matrix, answers[:, None], np.ones_like(answers)[:, None], _LINE_PENALTY)
        return weights[:, 0], float(bias[0])

    numbers = range(len(originals))
    unseen = [fit_lines([at for at in numbers if at % _GATE_FOLDS != fold]) for fold in range(_GATE_FOLDS)]
    sources, pages = zip(*_with_variants(originals), strict=True)
    bags, shapes = [], []
    for at, page in zip(sources, pages, strict=True):
        columns, values, shape = page_features(Terms.of(lexicon.read(page.lines)), *unseen[at % _GATE_FOLDS])
        bags.append(sparse.csr_array((values, columns, [0, len(columns)]), shape=(1, PAGE_COLUMNS)))
        bags[-1].sum_duplicates()
        shapes.append(shape)
    words, means = sparse.vstack(bags, format="csr"), np.mean(shapes, axis=0)
    of_originals = words[np.unique(sources, return_index=True)[1]]
    kept = np.flatnonzero(np.bincount(of_originals.indices) >= _FEWEST_PAGES)
    answers = np.array([[page.is_policy] for page in pages], np.float32)
    matrix = sparse.hstack([_WORD_SCALE * words[:, kept], shapes - means], format="csr", dtype=np.float32)
    weights, bias = fit_logistic(matrix, answers, 1 + (_POLICY_WEIGHT - 1) * answers, _PAGE_PENALTY)
    page_weights, shape_weights = np.zeros(PAGE_COLUMNS, np.float32), weights[len(kept) :, 0]
    page_weights[kept] = _WORD_SCALE * weights[: len(kept), 0]
    return Gate(*fit_lines(numbers), page_weights, shape_weights, float(bias[0] - shape_weights @ means))


def _telling_lines(page: GatePage) -> list[str]:
    """Return all the lines of a page that is no policy. Of a policy, the cited ones, and a short one's sentences."""
    is_short = len(page.lines) <= _SHORT_PAGE
    return [
        line
        for line, is_cited in zip(page.lines, page.cited, strict=True)
        if not page.is_policy or is_cited or (is_short and len(line) > _SENTENCE_CHARACTERS)
    ]


def _line_matrix(terms: Terms) -> sparse.csr_array:
    lengths = np.diff(terms.bounds)
    columns = np.stack([terms.words, terms.pairs + BUCKETS], axis=1).ravel()
    values = np.repeat(line_scales(lengths), 2 * lengths)
    matrix = sparse.csr_array((values, columns, 2 * terms.bounds), shape=(len(lengths), LINE_COLUMNS))
    matrix.sum_duplicates()
    return matrix
