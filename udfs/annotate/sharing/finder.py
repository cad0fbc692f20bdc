"""Reads a text's segments for what they say about who gets which data."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smallprint.conf.lexicon import load_terms
from smallprint.models.folder import ModelFolder
from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.encoder import Encoded, Encoder
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.sharing.aspects import ASPECTS, TOKEN_OUTPUTS
from smallprint.udfs.annotate.sharing.claims import Claim, find_claims
from smallprint.udfs.annotate.sharing.cues import DENIALS, CueFinder, split_clauses, without_own_name
from smallprint.udfs.annotate.sharing.layout import column_of, lead_in_positions, with_items_as_cells
from smallprint.udfs.annotate.sharing.said import Said
from smallprint.udfs.annotate.sharing.scorer import AspectScorer, Cued, blend_features
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment

SHARING_WEIGHTS = "sharing.npz"
_UNREAD = ("heading", "link", "dialog")
_LEAST_CHANCE = 0.5
_SHARES, _DENIES_SHARING = map(ASPECTS.index, ("shares", "denies_sharing"))
_TO_SOMEONE = re.compile(r"\b(?:to|with) (?!us\b|you\b)")
_ADMITTED = np.array([aspect not in DENIALS | {"limited"} for aspect in ASPECTS])


class Sharing(NamedTuple):
    said: list[Said]
    claims: list[Claim]


class SharingFinder:
    def __init__(self, scorer: AspectScorer, blend: Floats | None = None) -> None:
        """`blend` weighs the cheap model against the encoder's head."""
        terms = load_terms()
        self.cues = CueFinder(terms, Glossary(terms))
        self._scorer, self._blend = scorer, blend
        self.heads = [] if blend is None else ["sharing"]

    @classmethod
    def load(cls, model: ModelFolder, encoder: Encoder | None) -> "SharingFinder | None":
        """None for a model that was not trained on sharing."""
        arrays = model.arrays(SHARING_WEIGHTS)
        if not arrays:
            return None
        return cls(AspectScorer.from_arrays(arrays), arrays.get("blend") if encoder else None)

    def find(self, segments: Sequence[Segment], encoded: Encoded | None) -> Sharing:
        said = self.read(segments, encoded)
        return Sharing(said, find_claims(said, self.cues))

    def read(self, segments: Sequence[Segment], encoded: Encoded | None) -> list[Said]:
        if not segments:
            return []
        segments = with_items_as_cells(segments)
        lead_ins = lead_in_positions(segments)
        mentions = without_own_name([self.cues.mentions(segment.text) for segment in segments])
        columns = {column_of(segment) for segment in segments if segment.kind == "cell"}
        in_column = {column: self.cues.mentions(column) for column in columns}
        passages = []
        for segment, found, lead_in in zip(segments, mentions, lead_ins, strict=True):
            if segment.kind == "cell":
                passages.append(Cued(segment, found, column_of(segment), in_column[column_of(segment)]))
            elif lead_in is not None:
                passages.append(Cued(segment, found, segments[lead_in].text, mentions[lead_in]))
            else:
                passages.append(Cued(segment, found))
        logits = self._scorer.logits(passages)
        if self._blend is not None and encoded:
            logits = (blend_features(logits, encoded.means("sharing")[:, len(TOKEN_OUTPUTS) :]) * self._blend).sum(-1)
        self._add_admissions(passages, logits)
        chances = sigmoid(logits.astype(np.float64))
        aspects: list[dict[str, float]] = [{} for _ in segments]
        for position, column in zip(*np.nonzero(chances >= _LEAST_CHANCE), strict=True):
            if segments[position].kind not in _UNREAD:
                aspects[position][ASPECTS[column]] = float(chances[position, column])
        return [Said(*each) for each in zip(segments, aspects, mentions, lead_ins, strict=True)]

    def _add_admissions(self, passages: Sequence[Cued], logits: Floats) -> None:
        """A denial drowns what follows its "but", so the other clauses are also scored by themselves."""
        clauses = {}
        for position, passage in enumerate(passages):
            text = passage.segment.text
            _, admitting = split_clauses(text, passage.mentions)
            if admitting:
                rest = " ".join(text[start:end] for start, end in admitting)
                clauses[position] = Cued(passage.segment._replace(text=rest), self.cues.mentions(rest))
        if clauses:
            alone = np.where(_ADMITTED, self._scorer.logits(list(clauses.values())), -np.inf)
            # Beside a denial of sharing, a clause that gives something to someone is its contrast.
            gives = np.array([_gives(clause) for clause in clauses.values()])
            contrasts = gives & (logits[list(clauses)][:, _DENIES_SHARING] > 0)
            alone[contrasts, _SHARES] = np.maximum(alone[contrasts, _SHARES], 0)
            logits[list(clauses)] = np.maximum(logits[list(clauses)], alone)


def _gives(clause: Cued) -> bool:
    verbs = [mention.start for mention in clause.mentions if mention.cue == "shares"]
    return bool(verbs and _TO_SOMEONE.search(clause.segment.text, verbs[0]))
