"""Reads with a model folder of format 1: its keywords and its decision layer. No other model loads this file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.settings import Settings, load_settings
from smallprint.models.folder import ModelFolder
from smallprint.models.logistic import label_probabilities, sigmoid
from smallprint.udfs.annotate.disclosures.passages import KINDS, neighbourhood
from smallprint.udfs.annotate.tags import Disclosure, Tag, Tags
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.word_hasher import WordHasher

_CITABLE = {"heading": 0.4, "link": 0.2, "dialog": 0.0}
_FRAGMENT, _OFF_TOPIC = 0.6, 0.6
_MOST_EVIDENCE = 5


class LabelWords(Settings, frozen=True, kw_only=True):
    """The keywords of one label: those of its subject, and those with which a passage states it."""

    topic: list[str]
    states: list[str]


class Keywords(Settings, frozen=True, kw_only=True):
    """The keyword features of the disclosure model. `lexicons/keywords.toml` explains each field."""

    carried: list[str]
    neighbours: list[str]
    words: dict[str, str]
    labels: dict[str, LabelWords]


class Matches(NamedTuple):
    """Two masks of shape (segments, labels)."""

    on_topic: NDArray[np.bool_]
    states: NDArray[np.bool_]


class KeywordMatcher:
    """Finds the plain words of each label, which such a model has for features."""

    def __init__(self, labels: Sequence[str]) -> None:
        keywords = load_settings(Keywords, "keywords", folder="lexicons")

        def bits(names: Iterable[str]) -> int:
            return sum(1 << list(keywords.words).index(name) for name in names)

        self._lexicon = WordHasher(keywords.words.values())
        self._carried = bits(keywords.carried)
        self._topics = np.array([bits(keywords.labels[label].topic) for label in labels])
        self._statements = np.array([bits(keywords.labels[label].states) for label in labels])
        self.neighbours = [labels.index(label) for label in keywords.neighbours]

    def match(self, segments: Sequence[Segment]) -> Matches:
        distinct = list({segment.context for segment in segments})
        carried = self._lexicon.read(distinct).meanings() & self._carried
        contexts = dict(zip(distinct, carried.tolist(), strict=True))
        meanings = self._lexicon.read([segment.text for segment in segments]).meanings().tolist()
        found, lead_in = [], 0
        for segment, meaning in zip(segments, meanings, strict=True):
            if segment.kind == "heading" or (segment.kind == "paragraph" and len(segment.text) > 200):
                lead_in = 0
            found.append(0 if segment.kind == "dialog" else meaning | lead_in | contexts[segment.context])
            if segment.text.endswith(":"):
                lead_in = (meaning | (lead_in if segment.kind == "item" else 0)) & self._carried
        bits = np.array(found, np.int64)[:, None]
        return Matches(bits & self._topics != 0, bits & self._statements == self._statements)


class FormatOneDecider:
    """Turns a format 1 model's logits into disclosures. Such a model knows no denials, so `fast` reads those."""

    def __init__(self, model: ModelFolder) -> None:
        fitted = model.manifest["decision"]
        self._labels = list(model.labels)
        self._keywords = KeywordMatcher(self._labels)
        self._segment_weights, self._segment_thresholds, self._text_weights = (
            np.array(fitted[name], np.float32) for name in ("segment_weights", "segment_thresholds", "text_weights")
        )
        self._text_threshold, self._least_evidence = fitted["text_threshold"], fitted["least_evidence"]

    def decide(self, segments: Sequence[Segment], logits: Sequence[Floats]) -> Tags:
        matches = self._keywords.match(segments)
        scores = self._segment_scores(segments, logits, matches)
        form = [_CITABLE.get(s.kind, 1.0) * (1.0 if s.text.count(" ") >= 4 else _FRAGMENT) for s in segments]
        fit = scores * (np.array(form)[:, None] * np.where(matches.on_topic, 1, _OFF_TOPIC)).astype(np.float32)
        strongest = np.clip(fit.max(axis=0), 0.005, 0.995)
        stating = np.sqrt((fit * matches.states).max(axis=0))
        features = [np.log(strongest / (1 - strongest)), stating, np.ones(len(stating))]
        overall = label_probabilities(np.stack(features, axis=-1, dtype=np.float32), self._text_weights)

        is_possible = (fit.max(axis=0) >= self._least_evidence) & matches.on_topic.any(axis=0)
        nearest = fit.argmax(axis=0)
        tagged = scores >= self._segment_thresholds
        tagged[nearest, np.arange(len(nearest))] = True
        tagged &= is_possible & (overall >= self._text_threshold)
        disclosures = []
        for at, label in enumerate(self._labels):
            positions = np.flatnonzero(tagged[:, at])
            evidence = positions[np.argsort(-fit[positions, at], kind="stable")[:_MOST_EVIDENCE]].tolist()
            score = overall[at] if is_possible[at] else min(overall[at], fit[nearest[at], at])
            disclosures.append(Disclosure(label, round(float(score), 4), evidence, int(nearest[at])))
        tags = [Tag(int(row), self._labels[at], round(float(scores[row, at]), 4)) for row, at in np.argwhere(tagged)]
        return Tags(tags, disclosures)

    def _segment_scores(self, segments: Sequence[Segment], logits: Sequence[Floats], matches: Matches) -> Floats:
        kinds = np.array([segment.kind for segment in segments])
        is_judged = (kinds != "dialog")[:, None]
        root = np.sqrt(sigmoid(np.mean(logits, axis=0)) * is_judged)
        before, after, nearby, in_block, in_section = neighbourhood(segments, root)
        by_scorer = (np.clip(source, -10, 5) / 2 for source in logits)
        by_label = [*by_scorer, root, before, after, nearby, *matches, in_block, in_section]
        by_segment = [
            *(kinds == kind for kind in KINDS),
            np.log1p([len(segment.text) for segment in segments]) - 4.5,
            root[:, self._keywords.neighbours].max(axis=1),
            nearby[:, self._keywords.neighbours].max(axis=1),
            np.ones(len(segments)),
        ]
        columns = [*by_label, *(np.broadcast_to(column[:, None], root.shape) for column in by_segment)]
        return label_probabilities(np.stack(columns, axis=-1, dtype=np.float32), self._segment_weights) * is_judged
