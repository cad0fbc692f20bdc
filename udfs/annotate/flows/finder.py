"""Finds the flows of a text, by any of the methods."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from smallprint.conf.errors import ModelError
from smallprint.conf.lexicon import load_lexicon
from smallprint.models.folder import HMM, ROLES, ModelFolder
from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.encoder import Encoded, Encoder
from smallprint.udfs.annotate.flows.by_roles import role_drafts, without_nested
from smallprint.udfs.annotate.flows.claims import find_claims, role_of
from smallprint.udfs.annotate.flows.directions import DirectionAssigner
from smallprint.udfs.annotate.flows.flow import Draft, Flow, Phrase, finish
from smallprint.udfs.annotate.flows.hmm import Hmm
from smallprint.udfs.annotate.flows.lists import with_lists
from smallprint.udfs.annotate.flows.marks import combined_drafts, mark_probabilities, marked_draft
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.negation import denied_verbs
from smallprint.udfs.annotate.practices.labelled import PRACTICES
from smallprint.udfs.annotate.roles.labeller import RoleLabeller, load_labeller
from smallprint.udfs.annotate.sharing.aspects import TOKEN_OUTPUTS
from smallprint.udfs.annotate.sharing.finder import Sharing
from smallprint.udfs.annotate.tags import Tag
from smallprint.udfs.text.list_items import is_lead_in
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Sentence

_ABOUT_FLOWS = (PRACTICES[0], PRACTICES[1], "Data Retention")
_UNREAD = ("heading", "link", "dialog")
# A lead-in names little of its flow, and a denial says that there is none, so less is asked of them.
_LOWER_BAR = 0.2
_SURE_DATA = 1.0

Drafter = Callable[[Sequence[Sentence]], Iterable[list[Draft]]]
"""Gives the drafts of each sentence."""
Offsets = Callable[[str], Indices]


class FlowFinder:
    def __init__(self, model: ModelFolder, encoder: Encoder | None, method: str, srl_archive: Path | None) -> None:
        self._data_weight = model.manifest.get("flows", {}).get("data_weight", 0.0)
        self._glossary = Glossary(load_lexicon())
        self._sending = {verb for verb, action in self._glossary.action_of.items() if action == "send"}
        self._encoder, self._method = encoder, method
        self._by_sentence: Drafter | None = None
        self._roles = None
        self.heads: list[str] = []
        """The encoder's outputs that this method needs."""
        if method in ("combined", "bert"):
            if not encoder or "flows" not in encoder.heads:
                raise ModelError(f"The model {model.id} has no encoder for the flow method {method}. Try hmm.")
            self._gate, self._thresholds = model.manifest["flows"]["gate"], np.array(model.manifest["flows"]["marks"])
            if method == "combined" and ROLES in model.manifest["files"]:
                self._roles = RoleLabeller(model, encoder)
            self.heads = ["flows", "states"] if self._roles else ["flows"]
        else:
            self._by_sentence = self._paper_method(model, srl_archive)

    def _paper_method(self, model: ModelFolder, srl_archive: Path | None) -> Drafter:
        if self._method == "hmm":
            if not (arrays := model.arrays(HMM)):
                raise ModelError(f"The model {model.id} has no hmm. Both bundled models do.")
            return partial(Hmm(**arrays).drafts_of_all, glossary=self._glossary)
        if self._method == "dp":
            from smallprint.udfs.annotate.flows.by_parse import Parser

            return partial(map, Parser(self._glossary).drafts)
        labeller = load_labeller(model, self._encoder, srl_archive)
        drafts = partial(role_drafts, labeller=labeller, glossary=self._glossary)
        return partial(map, drafts if self._method == "srl" else lambda sentence: without_nested(drafts(sentence)))

    def find(
        self,
        segments: Sequence[Segment],
        encoded: Encoded | None,
        practices: list[Tag] | None,
        sharing: Sharing | None = None,
    ) -> list[dict[str, Any]]:
        """Return the text's rows of `flows`. Given `practices`, the paper's methods read only the relevant segments."""
        texts = [segment.text for segment in segments]
        by_token = None
        if self._by_sentence:
            drafted = self._by_paper(segments, practices)
        else:
            assert encoded and self._encoder
            offsets_of = cache(self._encoder.packer.offsets)
            drafted = self._by_marks(segments, encoded, offsets_of)
            by_token = _token_directions(texts, encoded, offsets_of) if "sharing" in encoded.logits else None
        by_position: dict[int, list[Flow]] = {
            position: finish(drafts, sentence, position, self._glossary)
            for position, sentence, drafts in drafted
            if drafts
        }
        roles = list(map(role_of, sharing.passages)) if sharing else []
        flows = with_lists(segments, by_position, self._sending, roles)
        if sharing:
            flows = DirectionAssigner(texts, find_claims(sharing), self._glossary, by_token).directed(flows)
        return [flow.row(texts, self._glossary) for flow in flows if flow.phrases]

    def _by_paper(
        self, segments: Sequence[Segment], practices: list[Tag] | None
    ) -> Iterator[tuple[int, Sentence, list[Draft]]]:
        assert self._by_sentence
        relevant = {label.position for label in practices or () if label.label in _ABOUT_FLOWS}
        positions = [
            position
            for position, segment in enumerate(segments)
            if segment.kind not in _UNREAD and (practices is None or position in relevant)
        ]
        sentences = [Sentence(segments[position].text) for position in positions]
        return zip(positions, sentences, self._by_sentence(sentences), strict=True)

    def _by_marks(
        self, segments: Sequence[Segment], encoded: Encoded, offsets_of: Offsets
    ) -> Iterator[tuple[int, Sentence, list[Draft]]]:
        """Yield the position, sentence and drafts of each segment in which the encoder sees a flow."""
        scores = sigmoid(encoded.means("flows")[:, -1]).tolist()
        probabilities, naming_data = mark_probabilities(encoded, self._data_weight), set()
        if self._data_weight:
            sure = np.flatnonzero(encoded.logits["sharing"][:, 0] > _SURE_DATA)
            naming_data = set((encoded.bounds.searchsorted(sure, "right") - 1).tolist())
        for position, (segment, score) in enumerate(zip(segments, scores, strict=True)):
            if segment.kind in _UNREAD:
                continue
            names_data = position in naming_data
            if score < self._gate * _LOWER_BAR and not names_data:
                continue
            sentence = Sentence(segment.text)
            if score < self._gate and not (
                names_data or is_lead_in(segments, position) or denied_verbs(sentence.lower, self._glossary)
            ):
                continue
            firsts = sentence.first_tokens(offsets_of(segment.text))
            marks = sentence, probabilities[encoded.bounds[position] + firsts], self._thresholds, self._glossary
            if self._method == "bert":
                drafts = [marked_draft(*marks)]
            elif self._roles and position in encoded.states:
                drafts = combined_drafts(*marks, partial(self._roles.frames, encoded.states[position], firsts))
            else:
                drafts = combined_drafts(*marks, lambda verbs: {})
            for draft in drafts:
                draft.score = round(score, 4)
            yield position, sentence, drafts


def _token_directions(texts: Sequence[str], encoded: Encoded, offsets_of: Offsets) -> Callable[[Phrase], Floats]:
    """Return a function that gives the `sharing` head's probability of each direction for a phrase."""
    all_marks = sigmoid(encoded.logits["sharing"][:, : len(TOKEN_OUTPUTS)])

    def probabilities(phrase: Phrase) -> Floats:
        starts, ends = offsets_of(texts[phrase.position]).T
        first, stop = ends.searchsorted(phrase.start, "right"), starts.searchsorted(phrase.end)
        marks = all_marks[encoded.bounds[phrase.position] :][first:stop]
        # A direction was learnt only on the tokens that name data.
        return marks[:, 0] @ marks[:, 1:] / max(marks[:, 0].sum(), 1e-9)

    return probabilities
