"""The method `hmm` of Shvartzshnaider et al. (2020): a trigram tagger, decoded by Viterbi."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np

from smallprint.udfs.annotate.flows.flow import Draft
from smallprint.udfs.annotate.flows.labelled import PARAMETERS, FlowExample
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.sentence import Sentence

_TRIGRAM, _BIGRAM = 0.42, 0.48
_NONE = len(PARAMETERS)
_TAGS = _NONE + 1
_START = _TAGS
_SENDER, _RECEIVER, _ATTRIBUTE = map(PARAMETERS.index, ("sender", "receiver", "attribute"))
_SUBJECT_REACH = 5
_SMOOTHING = 0.02
_BATCH = 512


class Hmm:
    def __init__(self, words: Sequence[str], emissions: Floats, transitions: Floats) -> None:
        """Both are log probabilities: `emissions` by (word or unknown, tag), `transitions` by (tag, tag, next tag)."""
        self._row_of = {str(word): row for row, word in enumerate(words)}
        self._emissions, self._transitions = emissions, transitions

    @classmethod
    def fit(cls, statements: Sequence[FlowExample]) -> "Hmm":
        """Fit on the examples that label all parameters but the subject: an unlabelled one would count as absent."""
        flows = [each for each in statements if each.has_flow]
        tagged = [
            _tagged(each) for each in [s for s in flows if set(PARAMETERS) - {"subject"} <= set(s.spans)] or flows
        ]
        words = sorted(word for word, count in Counter(w for own, _ in tagged for w in own).items() if count > 1)
        row_of = {word: row for row, word in enumerate(words)}
        emitted, counts = np.full((len(words) + 1, _TAGS), _SMOOTHING), np.zeros((_TAGS + 1, _TAGS + 1, _TAGS))
        for own, tags in tagged:
            np.add.at(emitted, ([row_of.get(word, -1) for word in own], tags), 1)
            padded = [_START, _START, *tags]
            np.add.at(counts, (padded[:-2], padded[1:-1], tags), 1)
        probabilities = (
            _TRIGRAM * _shares(counts)
            + _BIGRAM * _shares(counts.sum(axis=0))
            + (1 - _TRIGRAM - _BIGRAM) * _shares(counts.sum(axis=(0, 1)) + _SMOOTHING)
        )
        return cls(
            words, np.log(emitted / emitted.sum(axis=0)).astype(np.float32), np.log(probabilities).astype(np.float32)
        )

    def arrays(self) -> dict[str, Any]:
        return {
            "words": np.array(list(self._row_of), str),
            "emissions": self._emissions,
            "transitions": self._transitions,
        }

    def tags_of_all(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        """Return each sentence's best tags. Viterbi runs on all in step, since one alone is too small for NumPy."""
        order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
        lengths = np.array([len(sentences[index]) for index in order], np.int64)
        is_word = np.arange(lengths.max(initial=0)) < lengths[:, None]
        rows = np.zeros(is_word.shape, np.int64)
        rows[is_word] = [self._row_of.get(word, -1) for index in order for word in sentences[index]]
        running = is_word.sum(axis=0).tolist()
        # For each step, by the last two tags and the sentence.
        best = np.full((_TAGS + 1, _TAGS + 1, len(order)), -np.inf, np.float32)
        best[_START, _START] = 0
        steps = []
        for at, count in enumerate(running):
            steps.append(best[..., :count].copy())
            reached = (steps[-1][:, :, None] + self._transitions[..., None]).max(axis=0)
            best[:, :_TAGS, :count] = reached + self._emissions[rows[:count, at]].T
            best[:, _START, :count] = -np.inf
        before, last = np.divmod(best.reshape((_TAGS + 1) ** 2, -1).argmax(axis=0), _TAGS + 1)
        paths = np.zeros_like(rows)
        for at, count in reversed(list(enumerate(running))):
            paths[:count, at] = last[:count]
            ways = steps[at][:, before[:count], np.arange(count)] + self._transitions[:, before[:count], last[:count]]
            last[:count] = before[:count]
            before[:count] = ways.argmax(axis=0)
        return [paths[place, : lengths[place]].tolist() for place in np.argsort(order)]

    def drafts_of_all(self, sentences: Sequence[Sentence], glossary: Glossary) -> list[list[Draft]]:
        verbs = [[at for at, word in enumerate(each.lower) if word in glossary.lemma_of] for each in sentences]
        words = [sentence.lower if found else [] for sentence, found in zip(sentences, verbs, strict=True)]
        batches = (words[start : start + _BATCH] for start in range(0, len(words), _BATCH))
        tags = chain.from_iterable(map(self.tags_of_all, batches))
        return [_drafts(*each, glossary) for each in zip(sentences, tags, verbs, strict=True)]


def _drafts(sentence: Sentence, tags: list[int], verbs: list[int], glossary: Glossary) -> list[Draft]:
    if _ATTRIBUTE not in tags:
        return []
    verb = min(verbs, key=lambda at: tags[at] != _NONE)
    if glossary.action_of[glossary.lemma_of[sentence.lower[verb]]] == "send":
        # The tags cannot tell "we share" from "we collect", so they make the subject of both a receiver.
        for at, word in enumerate(sentence.lower):
            if word == "we" and tags[at] == _RECEIVER:
                tags[at] = _SENDER if 0 < verb - at <= _SUBJECT_REACH else _NONE
    draft, first = Draft(verb), 0
    for tag, run in groupby(tags):
        stop = first + len(list(run))
        if tag != _NONE:
            draft.parts[PARAMETERS[tag]].append((first, stop))
        first = stop
    return [draft]


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-9)


def _tagged(statement: FlowExample) -> tuple[list[str], list[int]]:
    """Where parameters nest, the inner and shorter kinds win."""
    sentence = Sentence(statement.text)
    tags = [_NONE] * len(sentence.words)
    for index, parameter in reversed(list(enumerate(PARAMETERS))):
        for first, stop in statement.spans.get(parameter, ()):
            tags = [
                index if first <= start < stop else tag for (start, _), tag in zip(sentence.spans, tags, strict=True)
            ]
    return sentence.lower, tags
