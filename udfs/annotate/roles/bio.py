"""BIO tags: the spans that they mark, and the best valid sequence of them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from smallprint.udfs.text.ngrams import Floats


def tagged_spans(tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """Return (role, first word, word after the last) for each span. A stray I tag opens a span, as in CoNLL."""
    spans: list[tuple[str, int, int]] = []
    for at, tag in enumerate(tags):
        if tag[0] == "I" and spans and spans[-1][::2] == (tag[2:], at):
            spans[-1] = (tag[2:], spans[-1][1], at + 1)
        elif tag != "O":
            spans.append((tag[2:], at, at + 1))
    return spans


@cache
def _barred(tags: tuple[str, ...]) -> Floats:
    """Return a matrix of shape (tags, previous tags): 0 where the tag may follow, and minus infinity elsewhere."""
    allowed = [[tag[0] != "I" or before[2:] == tag[2:] for before in tags] for tag in tags]
    return np.where(allowed, 0, -np.inf).astype(np.float32)


def best_tags(scores: Floats, tags: tuple[str, ...]) -> list[int]:
    """Decode scores of shape (positions, tags) by Viterbi, so that an I tag always follows its own B or I."""
    barred = _barred(tags)
    opening = np.where([tag[0] == "I" for tag in tags], -np.inf, scores[0])
    greedy = scores.argmax(axis=1)
    if np.isfinite(opening[greedy[0]]) and not barred[greedy[1:], greedy[:-1]].any():
        return greedy.tolist()
    best = [opening]
    for row in scores[1:]:
        best.append((barred + best[-1]).max(axis=1) + row)
    path = [int(best.pop().argmax())]
    while best:
        path.append(int((barred[path[-1]] + best.pop()).argmax()))
    return path[::-1]
