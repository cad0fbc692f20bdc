"""Finds the passages nearest to a query among millions, by their words, and folds the repeats of a template."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.questions.cues import whitened
from smallprint.udfs.questions.encoder import normalised, sentence_encoder
from smallprint.udfs.questions.passages import Passage, passages_of
from smallprint.udfs.questions.vocabulary import END, SIZE, Ids, vocabulary
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import words

_COMMON = 2.3
"""The rarity up to which a word is left out of the index."""
_NEGATIONS = ("not", "no", "never", "t", "cannot", "neither", "nor")
_MOST_WORDS, _LEAST_LIKENESS = 32, 0.3
_LENGTH_COST, _LEAST_OF_BEST, _WORDS_COUNT = 0.04, 0.6, 0.35
_MOST_HITS, _MOST_WORDINGS, _SAME_TEMPLATE = 30_000, 1500, 0.7
Numbers = NDArray[np.int64]


@cache
def _is_indexed() -> NDArray[np.bool_]:
    """Return for each word id whether the index keeps it: rare words, negations and `END`."""
    kept = vocabulary().rarity > _COMMON
    kept[[END, *vocabulary().ids(_NEGATIONS)]] = True
    return kept


def index_entry(segments: Sequence[Segment]) -> bytes:
    """Return a text's entry in the search index: each segment's indexed word ids and then `END`, as 16-bit integers.

    A heading gets no words, so that it is never a result.
    """
    ids = vocabulary().of_texts(["" if each.is_heading else each.whole for each in passages_of(segments)])
    return ids[_is_indexed()[ids]].astype("<u2").tobytes()


@dataclass
class Template:
    """A search result: passages that differ in a few words at most, and not in a negation.

    `text` and `position` locate the best of them, and `texts` has the numbers of all texts that hold one.
    """

    text: int
    position: int
    score: float
    words: frozenset[int]
    texts: list[Numbers] = field(default_factory=list)


class Query:
    """A search text, with a weight for every word that resembles one of its own."""

    def __init__(self, text: str) -> None:
        self.text = text
        distinct = list(dict.fromkeys(words(text)))
        rarest = sorted(distinct, key=lambda word: -vocabulary().rarity[vocabulary().ids([word])[0]])[:_MOST_WORDS]
        ids = vocabulary().ids(rarest)
        telling = [word for word, is_indexed in zip(rarest, _is_indexed()[ids], strict=True) if is_indexed]
        self.is_searchable = bool(telling)
        weights = np.maximum(vocabulary().rarity[vocabulary().ids(telling)] - _COMMON + 1, 0.5)
        likeness = vocabulary().likeness_to(telling)
        self._values = np.where(likeness > _LEAST_LIKENESS, likeness, 0) * (weights / weights.sum())[:, None]
        self._is_wanted = self._values.any(axis=0)
        self._is_wanted[END] = True

    def templates(self, pieces: Iterable[tuple[Ids, Numbers]], count: int) -> list[Template]:
        """Return the `count` best templates by their words, the best first.

        Each piece has the joined index entries of some texts, and where each entry starts. Texts are numbered on from
        one piece to the next.
        """
        found, first_text, best = [], 0, 0.0
        for ids, starts in pieces:
            scores, texts, positions, spans = self._hits(ids, starts, _LEAST_OF_BEST * best)
            best = max(best, scores.max(initial=0))
            found.append((scores, texts + first_text, positions, *_wordings(ids, spans)))
            first_text += len(starts)
        if not best:
            return []
        scores, texts, positions, hashes, lengths, ids = map(np.concatenate, zip(*found, strict=True))
        ends = np.cumsum(lengths)
        wordings = (
            Template(
                int(texts[same[0]]),
                int(positions[same[0]]),
                float(scores[same[0]]),
                frozenset(ids[ends[same[0]] - lengths[same[0]] : ends[same[0]]].tolist()),
                [texts[same]],
            )
            for same in _hits_by_wording(scores, hashes)
        )
        return _merged_into_templates(wordings, count)

    def _hits(self, ids: Ids, starts: Numbers, least: float) -> tuple[NDArray[np.float32], Numbers, Numbers, Numbers]:
        """Return the scores, text numbers, positions and spans of a piece's best passages that score at least `least`.

        The spans have the shape (2, passages): where each passage starts and ends in `ids`.
        """
        places = np.flatnonzero(self._is_wanted[ids])
        is_end = ids[places] == END
        ends, matches, passages = places[is_end], ids[places[~is_end]], np.cumsum(is_end)[~is_end]
        firsts = np.flatnonzero(np.diff(passages, prepend=-1))
        passages, scores = passages[firsts], np.zeros(len(firsts), np.float32)
        for values in self._values if len(firsts) else ():
            scores += np.maximum.reduceat(values[matches], firsts)
        spans = np.stack([np.append(0, ends + 1)[passages], ends[passages]])
        scores *= 1 - _LENGTH_COST * np.log(spans[1] - spans[0], dtype=np.float32)
        kept = np.flatnonzero(scores >= max(least, _LEAST_OF_BEST * scores.max(initial=0)))
        kept = np.sort(kept[np.argsort(-scores[kept], kind="stable")[:_MOST_HITS]])
        texts = np.searchsorted(starts, spans[0, kept], side="right") - 1
        return scores[kept], texts, passages[kept] - np.searchsorted(ends, starts)[texts], spans[:, kept]

    def likeness(self, templates: Sequence[Template], passages: Sequence[Passage]) -> list[float]:
        """Return each template's final score, which blends the encoder's cosine with the score of its words."""
        parts = (max(passage.parts(), key=self._score) for passage in passages)
        vectors = sentence_encoder().encode([self.text, *parts])
        cosines = sum(space[1:] @ space[0] for space in (normalised(vectors), whitened(vectors))) / 2
        by_words = np.array([template.score for template in templates])
        return ((1 - _WORDS_COUNT) * cosines + _WORDS_COUNT * by_words).tolist()

    def _score(self, text: str) -> float:
        """Return how well a text's words cover the query's, from 0 to 1."""
        return float(self._values[:, vocabulary().of_texts([text])].max(axis=1).sum())


def _wordings(ids: Ids, spans: Numbers) -> tuple[NDArray[np.uint64], Numbers, Ids]:
    """Return for each span of `ids` a hash of its words and their number, and then all those words joined."""
    lengths = spans[1] - spans[0]
    firsts = np.cumsum(lengths) - lengths
    taken = ids[np.arange(lengths.sum()) + np.repeat(spans[0] - firsts, lengths)]
    hashes = np.add.reduceat(_word_hashes()[taken], firsts) if len(firsts) else np.zeros(0, np.uint64)
    return hashes, lengths, taken


@cache
def _word_hashes() -> NDArray[np.uint64]:
    """Return a fixed random number for each word id. Their sum hashes a passage, whatever its word order."""
    return np.random.default_rng(0).integers(2**63, size=SIZE, dtype=np.uint64)


def _hits_by_wording(scores: NDArray[np.float32], hashes: NDArray[np.uint64]) -> Iterator[Numbers]:
    """Yield the indices of the hits that share one hash, from the best wording down."""
    order = np.argsort(hashes, kind="stable")
    bounds = np.append(np.unique(hashes[order], return_index=True)[1], len(order))
    for at in np.argsort(-scores[order[bounds[:-1]]], kind="stable")[:_MOST_WORDINGS]:
        yield order[bounds[at] : bounds[at + 1]]


def _merged_into_templates(wordings: Iterable[Template], count: int) -> list[Template]:
    """Merge each wording into the first template that it resembles, and return at most `count` templates."""
    negations = frozenset(vocabulary().ids(_NEGATIONS).tolist())
    templates: list[Template] = []
    for wording in wordings:
        for template in templates:
            shared = len(wording.words & template.words)
            is_alike = shared >= _SAME_TEMPLATE * max(len(wording.words), len(template.words))
            if is_alike and negations.isdisjoint(wording.words ^ template.words):
                template.texts += wording.texts
                break
        else:
            templates += [wording] * (len(templates) < count)
    return templates
