"""Finds a sentence's verbs and their PropBank roles. The sentence is encoded once, whatever its number of verbs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from smallprint.conf.errors import ModelError
from smallprint.models.folder import ROLE_LENGTH_STEP, ROLES, ModelFolder
from smallprint.models.session import open_session
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.roles.bio import best_tags, tagged_spans
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Sentence

Frames = dict[int, list[str]]
"""For each verb's index, a BIO tag for each word."""


class Labeller(Protocol):
    def label(self, sentence: Sentence, among: Sequence[int] | None = None) -> Frames:
        """Return the role tags of each verb among the words at the indices `among`, or among all words."""


class RoleLabeller:
    def __init__(self, model: ModelFolder, encoder: Encoder | None) -> None:
        if not encoder or ROLES not in model.manifest["files"]:
            raise ModelError(f"The model {model.id} labels no semantic roles. The model `default` does.")
        self._encoder, self._session = encoder, open_session(model.path / ROLES)
        self._tags = tuple(model.manifest["role_tags"])

    def label(self, sentence: Sentence, among: Sequence[int] | None = None, *, given: bool = False) -> Frames:
        """Return the role tags of each verb. With `given`, every word at `among` is taken for a verb."""
        if not (read := self._read(sentence, ["roles", "states"])):
            return {}
        encoded, firsts = read
        is_verb = encoded.of("roles", 0)[firsts, 0] > 0
        verbs = [at for at in (range(len(firsts)) if among is None else among) if given or is_verb[at]]
        return self.frames(encoded.states[0], firsts, verbs)

    def verbs(self, sentence: Sentence) -> list[int]:
        read = self._read(sentence, ["roles"])
        return np.flatnonzero(read[0].of("roles", 0)[read[1], 0] > 0).tolist() if read else []

    def _read(self, sentence: Sentence, heads: list[str]) -> tuple[Any, Indices] | None:
        offsets = self._encoder.packer.offsets(sentence.text)
        if not len(offsets) or not sentence.words:
            return None
        (encoded,) = self._encoder.encode([[Segment(sentence.text, "", "paragraph", 0)]], heads)
        return encoded, sentence.first_tokens(offsets)

    def frames(self, states: Floats, firsts: Indices, verbs: Sequence[int]) -> Frames:
        """Return the role tags of each verb, from the encoder's states and the first token of each word."""
        # Followed by zeros, as in training.
        padded = np.zeros((1, (len(states) // ROLE_LENGTH_STEP + 1) * ROLE_LENGTH_STEP, states.shape[1]), np.float32)
        padded[0, : len(states)] = states.astype(np.float16)  # As a long text's are, so that all get the same roles.
        frames = {}
        for verb in verbs:
            scores = self._session.run(None, {"states": padded, "verbs": firsts[[verb]]})[0][0][firsts]
            if "B-V" in self._tags:
                scores[:, self._tags.index("B-V")] = np.where(np.arange(len(firsts)) == verb, 100, -100)
            frames[verb] = [self._tags[number] for number in best_tags(scores, self._tags)]
        return frames


def load_labeller(model: ModelFolder, encoder: Encoder | None, archive: Path | None) -> Labeller:
    ours = RoleLabeller(model, encoder)
    if not archive:
        return ours
    from smallprint.udfs.annotate.roles.archive import ArchiveLabeller

    return ArchiveLabeller(archive, ours.verbs)


def as_allennlp(sentence: Sentence, frames: Frames) -> dict[str, Any]:
    """Return the frames in the shape of the JSON that AllenNLP's SRL predictor prints."""
    verbs = []
    for verb, tags in frames.items():
        parts = list(sentence.words)
        for role, first, stop in reversed(tagged_spans(tags)):
            parts[first:stop] = [f"[{role}: {' '.join(parts[first:stop])}]"]
        verbs.append({"verb": sentence.words[verb], "description": " ".join(parts), "tags": tags})
    return {"verbs": verbs, "words": sentence.words}
