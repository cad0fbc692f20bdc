"""Finds a sentence's verbs and their PropBank roles. The sentence is encoded once, whatever its number of verbs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.errors import ModelError
from smallprint.models.folder import ROLES, VERBS, ModelFolder
from smallprint.models.session import open_session
from smallprint.udfs.annotate.encoder import Encoded, Encoder
from smallprint.udfs.annotate.roles.bio import best_tags, tagged_spans
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Sentence

_VERBS_AT_ONCE = 16
_OLDER_LENGTH_STEP = 16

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
        self._reads_words = self._session.get_inputs()[0].name == "words"
        self._tags = tuple(model.manifest["role_tags"])
        self._verb_model = model.arrays(VERBS)

    def label(self, sentence: Sentence, among: Sequence[int] | None = None, *, given: bool = False) -> Frames:
        """Return the role tags of each verb. With `given`, every word at `among` is taken for a verb."""
        if not (read := self._read(sentence)):
            return {}
        encoded, firsts = read
        is_verb = self._are_verbs(encoded, firsts)
        verbs = [at for at in (range(len(firsts)) if among is None else among) if given or is_verb[at]]
        return self.frames(encoded.states[0], firsts, verbs)

    def verbs(self, sentence: Sentence) -> list[int]:
        """Return the indices of the sentence's verbs."""
        read = self._read(sentence)
        return np.flatnonzero(self._are_verbs(*read)).tolist() if read else []

    def word_states(self, sentence: Sentence) -> Floats:
        """Return the encoder's state at the first token of each word, of shape (words, width)."""
        read = self._read(sentence)
        return read[0].states[0][read[1]] if read else np.zeros((0, 0), np.float32)

    def _are_verbs(self, encoded: Encoded, firsts: Indices) -> NDArray[np.bool_]:
        """Return whether each word is a verb. A model that has no `verbs.npz` goes by the head of its encoder."""
        if not self._verb_model:
            return encoded.of("roles", 0)[firsts, 0] > 0
        return encoded.states[0][firsts] @ self._verb_model["weights"] + self._verb_model["bias"] > 0

    def _read(self, sentence: Sentence) -> tuple[Encoded, Indices] | None:
        offsets = self._encoder.packer.offsets(sentence.text)
        if not len(offsets) or not sentence.words:
            return None
        (encoded,) = self._encoder.encode([[Segment(sentence.text, "", "paragraph", 0)]], ["roles", "states"])
        return encoded, sentence.first_tokens(offsets)

    def frames(self, states: Floats, firsts: Indices, verbs: Sequence[int]) -> Frames:
        """Return the role tags of each verb, from the encoder's states and the first token of each word."""
        frames = {}
        for verb, scores in zip(verbs, self._scores(states, firsts, verbs), strict=True):
            if "B-V" in self._tags:
                scores[:, self._tags.index("B-V")] = np.where(np.arange(len(firsts)) == verb, 100, -100)
            frames[verb] = [self._tags[number] for number in best_tags(scores, self._tags)]
        return frames

    def _scores(self, states: Floats, firsts: Indices, verbs: Sequence[int]) -> Iterator[Floats]:
        """Yield each verb's logits, of shape (words, tags)."""
        # In half precision, as a long text's are, so that all get the same roles.
        read = (states[firsts] if self._reads_words else states).astype(np.float16).astype(np.float32)
        if self._reads_words:
            for start in range(0, len(verbs), _VERBS_AT_ONCE):
                some = np.array(verbs[start : start + _VERBS_AT_ONCE], np.int64)
                yield from self._session.run(None, {"words": read[None], "verbs": some})[0]
            return
        # An older model's tagger reads tokens that are followed by zeros, for one verb at a time.
        padded = np.pad(read, ((0, _OLDER_LENGTH_STEP - len(read) % _OLDER_LENGTH_STEP), (0, 0)))[None]
        for verb in verbs:
            yield self._session.run(None, {"states": padded, "verbs": firsts[[verb]]})[0][0][firsts]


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
