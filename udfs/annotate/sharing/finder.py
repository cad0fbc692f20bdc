"""Reads a text for who gets which data: scores each segment's aspects, and then links data to receivers."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from smallprint.conf.lexicon import load_lexicon
from smallprint.models.folder import ModelFolder
from smallprint.udfs.annotate.encoder import Encoded, Encoder
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.sharing.aspects import ASPECTS, TOKEN_OUTPUTS
from smallprint.udfs.annotate.sharing.cues import DENIALS, CueFinder, split_clauses, without_own_name
from smallprint.udfs.annotate.sharing.excerpts import Layout
from smallprint.udfs.annotate.sharing.linker import Link, bundled_linker
from smallprint.udfs.annotate.sharing.passages import ScoredPassage, column_of, lists_before
from smallprint.udfs.annotate.sharing.scorer import AspectScorer, Cued, blend_features
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment

SHARING_WEIGHTS = "sharing.npz"
_ADMITTED = np.array([aspect not in DENIALS | {"limited"} for aspect in ASPECTS])


class Sharing(NamedTuple):
    """What a text says about who gets which data."""

    passages: list[ScoredPassage]
    links: list[Link]


class SharingFinder:
    def __init__(self, scorer: AspectScorer, blend: Floats | None = None, *, threads: int = 1) -> None:
        """`blend` weighs the cheap model against the encoder's head."""
        terms = load_lexicon()
        self._cues = CueFinder(terms, Glossary(terms))
        self._scorer, self._blend, self._threads = scorer, blend, threads
        self.heads = [] if blend is None else ["sharing"]

    @classmethod
    def load(cls, model: ModelFolder, encoder: Encoder | None, *, threads: int = 1) -> "SharingFinder | None":
        """Return the model's finder, or None for a model that was not trained on sharing."""
        arrays = model.arrays(SHARING_WEIGHTS)
        if not arrays:
            return None
        return cls(AspectScorer.from_arrays(arrays), arrays.get("blend") if encoder else None, threads=threads)

    def find(self, segments: Sequence[Segment], encoded: Encoded | None) -> Sharing:
        if not segments:
            return Sharing([], [])
        linker = bundled_linker(self._threads)
        layout = linker.layout(segments)
        passages = self._score(layout, encoded)
        return Sharing(passages, linker.links(segments, layout, list(lists_before(passages))))

    def _score(self, layout: Layout, encoded: Encoded | None) -> list[ScoredPassage]:
        """Return each segment with its aspects."""
        leading, segments = layout.lead_ins, layout.segments
        headers = list(map(column_of, segments))
        texts = [*(segment.text for segment in segments), *dict.fromkeys(headers)]
        mentions = without_own_name(list(map(self._cues.mentions, texts)))
        in_header = dict(zip(texts[len(segments) :], mentions[len(segments) :], strict=True))
        cued = []
        for segment, found, header, lead_in in zip(segments, mentions, headers, leading, strict=False):
            if segment.kind == "cell":
                cued.append(Cued(segment, found, header, in_header[header]))
            elif lead_in is not None:
                cued.append(Cued(segment, found, segments[lead_in].text, mentions[lead_in]))
            else:
                cued.append(Cued(segment, found))
        logits = self._scorer.logits(cued)
        if self._blend is not None and encoded:
            logits = (blend_features(logits, encoded.means("sharing")[:, len(TOKEN_OUTPUTS) :]) * self._blend).sum(-1)
        self._add_admissions(cued, logits)
        aspects = [frozenset(compress(ASPECTS, row)) for row in (logits >= 0).tolist()]
        return list(map(ScoredPassage, segments, aspects, mentions, leading, layout.rows))

    def _add_admissions(self, passages: Sequence[Cued], logits: Floats) -> None:
        """Raise the logits by those of the clauses that admit, scored alone: a denial drowns what follows its "but"."""
        clauses = {}
        for position, passage in enumerate(passages):
            text = passage.segment.text
            _, admitting = split_clauses(text, passage.mentions)
            if admitting:
                rest = " ".join(text[start:end] for start, end in admitting)
                clauses[position] = Cued(passage.segment._replace(text=rest), self._cues.mentions(rest))
        if clauses:
            alone = np.where(_ADMITTED, self._scorer.logits(list(clauses.values())), -np.inf)
            logits[list(clauses)] = np.maximum(logits[list(clauses)], alone)
