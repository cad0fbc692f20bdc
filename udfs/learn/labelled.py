"""Policies with the spans that people marked in them, as targets for each segment."""

from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from smallprint.conf.label import released_labels
from smallprint.udfs.learn.examples import Judgement
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import hash_runs, hash_words, words

Spans = dict[str, list[str]]
"""One annotator's marked passages, by mandate."""

# Spans were marked on another rendering of the page, so they are found by runs of words, not by offsets.
_RUN = 6


@dataclass
class LabelledPolicy:
    name: str
    group: str
    """Near-duplicate policies share a group, and never lie on both sides of a split."""
    segments: list[Segment]
    annotators: dict[str, Spans]
    labels: list[str] = field(default_factory=lambda: list(released_labels()))
    """Those that the annotators looked for."""

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.array([len(words(segment.text)) for segment in self.segments], dtype=np.int64)

    @cached_property
    def marked_words(self) -> NDArray[np.bool_]:
        """Which words were marked, as a mask of shape (annotators, words, labels)."""
        text = hash_words(word for segment in self.segments for word in words(segment.text))
        runs = {length: hash_runs(text, length) for length in range(3, _RUN + 1)}
        marked = np.zeros((len(self.annotators), len(text), len(self.labels)), bool)
        for person, spans in enumerate(self.annotators.values()):
            for mandate, passages in spans.items():
                hashed = [hash_words(words(passage)) for passage in passages]
                for length, on_page in runs.items():
                    wanted = [hash_runs(span, length) for span in hashed if min(len(span), _RUN) == length]
                    starts = np.flatnonzero(np.isin(on_page, np.concatenate(wanted))) if wanted else np.arange(0)
                    for offset in range(length):
                        marked[person, starts + offset, self.labels.index(mandate)] = True
        return marked

    @cached_property
    def targets(self) -> NDArray[np.float32]:
        """The share of annotators who marked each segment, with shape (segments, labels)."""
        ends = np.cumsum(self.lengths)
        counts = np.pad(np.cumsum(self.marked_words, axis=1), ((0, 0), (1, 0), (0, 0)))
        covered = (counts[:, ends] - counts[:, ends - self.lengths]) / np.maximum(self.lengths, 1)[:, None]
        # A few shared words are chance; most of a sentence is the sentence.
        return np.clip((covered - 0.25) / 0.5, 0, 1).mean(axis=0).astype(np.float32)

    @property
    def disclosed(self) -> NDArray[np.bool_]:
        """For each label, whether at least half of the annotators marked something."""
        votes = np.array([[mandate in spans for mandate in self.labels] for spans in self.annotators.values()])
        return votes.mean(axis=0) >= 0.5

    def judgements(self, *, with_verdicts: bool) -> list[Judgement]:
        found = []
        for label, votes, is_disclosed in zip(self.labels, self.targets.T, self.disclosed, strict=True):
            evidence = np.flatnonzero(votes).tolist()
            strengths = votes[evidence].tolist()
            found.append(Judgement(label=label, value="passages", evidence=evidence, strengths=strengths))
            if with_verdicts and (evidence or not is_disclosed):
                verdict = Judgement(label=label, value="yes" if is_disclosed else "no", evidence=evidence)
                found.append(msgspec.structs.replace(verdict, strengths=strengths))
        return found

    @property
    def share_found(self) -> float:
        """The share of the marked text that the page holds. It is low where the saved page is not the labelled one."""
        on_page = hash_runs(hash_words(words(" ".join(segment.text for segment in self.segments))), 4)
        passages = [passage for spans in self.annotators.values() for marked in spans.values() for passage in marked]
        runs = [hash_runs(hash_words(words(passage)), 4) for passage in passages]
        marked = np.unique(np.concatenate(runs)) if runs else on_page[:0]
        return float(np.isin(marked, on_page).mean()) if len(marked) else 1.0
