"""Links data to receivers: a regression finds the passages that may state a flow, and the encoder reads them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smallprint.models.logistic import sigmoid
from smallprint.models.session import open_session
from smallprint.models.stances import FLOW_FINDER, FOLDER, LINKER, stance_arrays
from smallprint.udfs.annotate.sharing.aspects import (
    AFFIRMED,
    CATEGORIES,
    CONDITIONAL,
    DEIDENTIFIED,
    DENIED,
    KINDS,
    OTHER,
    PERSONAL,
    PURPOSES,
    SALE,
    STANCES,
)
from smallprint.udfs.annotate.sharing.excerpts import Excerpt, Layout
from smallprint.udfs.annotate.stances import StanceEncoder, bundled_encoder, in_context
from smallprint.udfs.text.ngrams import Floats, NgramScorer
from smallprint.udfs.text.segment import Segment

LISTED = "listed"
"""All the categories of a list that lies too far back to be in the excerpt."""
DATA, RECEIVERS = (*CATEGORIES, LISTED), (*KINDS, OTHER)
SHARING = "sharing"
"""Any giving of data that is no sale. A passage may deny the one and admit the other."""
PAIR_OUTPUTS = (
    "joined",
    *(f"{act}{stance}" for act in (SALE, SHARING) for stance in ("", f" {CONDITIONAL}", f" {DENIED}")),
    *PURPOSES,
)

_LEAST_WORTH_READING = -2.0
"""The finder's logit, below which a passage is not read."""
_LEAST_JOINED = 0.7
"""The probability from which a passage's data and receiver go together, and not each with another."""
_LEAST_SCORE = 0.9
"""High, since a wrong row is published as a fact and a missed one is not."""
_MAY_BE_DEIDENTIFIED = 0.35
"""The probability from which data that no category fits is not called `personal` either."""
_REMEMBERED_EXCERPTS = 2_000
"""The next version of a policy mostly has the same ones."""
_UNREAD = ("heading", "link", "dialog")


class Link(NamedTuple):
    """A passage's statement that a category of data does or does not go to a kind of receiver."""

    position: int
    category: str
    receiver_kind: str
    purpose: str | None
    stance: str
    score: float
    evidence: list[int]
    """The passage and the segments that it rests on, in the policy's order."""
    by_reference: bool


class Reading(NamedTuple):
    """What the linker makes of one passage. The names are those of `DATA`, and then those of `RECEIVERS`."""

    position: int
    meant: Floats
    """The probability of each name: for a receiver that it has a flow, and for data that it is in one if any is."""
    sources: list[int]
    """For each name, the position of the passage that gives it."""
    pairs: Floats
    """Probabilities of shape (`DATA`, `RECEIVERS`, `PAIR_OUTPUTS`)."""


class Linker:
    def __init__(self, folder: Path, encoder: StanceEncoder, finder: NgramScorer) -> None:
        self._head, self._encoder, self._finder = open_session(folder / LINKER), encoder, finder
        self._heard = lru_cache(_REMEMBERED_EXCERPTS)(self._run)

    def layout(self, segments: Sequence[Segment]) -> Layout:
        return Layout(segments, self._encoder.tokenizer)

    def links(self, segments: Sequence[Segment], layout: Layout, lists: Sequence[Mapping[str, int]]) -> list[Link]:
        """`lists` has, for each position, the categories of the last list before it, and where each is named."""
        worth = np.flatnonzero(self._finder.logits(in_context(segments))[:, 0] >= _LEAST_WORTH_READING).tolist()
        excerpts = layout.excerpts(at for at in worth if segments[at].kind not in _UNREAD)
        readings = (reading for excerpt in excerpts for reading in self._read(excerpt))
        return [link for each in readings for link in links_of(each, layout, lists[each.position])]

    def _read(self, excerpt: Excerpt) -> Iterator[Reading]:
        positions, asked, tokens, owners, relations = excerpt
        for at, meant, sources, pairs in self._heard(tuple(asked), tuple(tokens), tuple(owners), relations.tobytes()):
            yield Reading(positions[at], meant, [positions[each] for each in sources], pairs)

    def _run(
        self, asked: Sequence[int], tokens: Sequence[int], owners: Sequence[int], relations: bytes
    ) -> list[Reading]:
        """Return the readings that have a receiver. Their positions count the excerpt's passages, not the text's."""
        size = owners[-1] + 1
        layout = {"owners": np.array([owners]), "relations": np.frombuffer(relations, np.int64).reshape(1, size, size)}
        (taken,), (pairs,) = self._head.run(None, {"states": self._encoder.states(list(tokens))} | layout)
        meant, sources = 1 - (1 - taken).prod(axis=-1), np.take(owners, taken.argmax(axis=-1))
        giving = (at for at in asked if meant[at, len(DATA) :].max() >= _LEAST_SCORE)
        return [Reading(at, meant[at], sources[at].tolist(), sigmoid(pairs[at])) for at in giving]


@cache
def bundled_linker(threads: int = 1) -> Linker:
    return Linker(FOLDER, bundled_encoder(threads), NgramScorer.from_arrays(stance_arrays(FLOW_FINDER)))


def links_of(reading: Reading, layout: Layout, listed: Mapping[str, int]) -> Iterator[Link]:
    """Yield a passage's links. A receiver that is sure, and whose data is in doubt, gets `personal`."""
    position, meant, sources, pairs = reading
    is_far = [not layout.is_one_statement(source, position) for source in sources]
    is_far[DATA.index(PERSONAL)] = is_far[-1] = False
    is_far[DATA.index(LISTED)] = True
    of_data, of_receivers = np.split(meant, [len(DATA)])
    scores = of_data[:, None] * of_receivers * (pairs[..., 0] >= _LEAST_JOINED)
    scores[DATA.index(LISTED)] *= bool(listed)
    if meant[DATA.index(DEIDENTIFIED)] < _MAY_BE_DEIDENTIFIED:
        unnamed = scores.max(axis=0) < _LEAST_SCORE
        scores[DATA.index(PERSONAL), unnamed] = of_receivers[unnamed]
    for row, column in np.argwhere(scores >= _LEAST_SCORE).tolist():
        named = listed if DATA[row] == LISTED else {DATA[row]: position if DATA[row] == PERSONAL else sources[row]}
        by_reference = is_far[row] or is_far[len(DATA) + column]
        said = dict(zip(PAIR_OUTPUTS, pairs[row, column].tolist(), strict=True))
        for (category, source), (purpose, stance, sureness) in product(named.items(), _purposes(said)):
            if (score := round(scores.item(row, column) * sureness, 4)) >= _LEAST_SCORE:
                evidence = layout.with_lead_ins({position, source, sources[len(DATA) + column]})
                yield Link(position, category, RECEIVERS[column], purpose, stance, score, evidence, by_reference)


def _purposes(said: Mapping[str, float]) -> Iterator[tuple[str | None, str, float]]:
    """Yield each purpose of a pair, its stance, and the probability that the stance is not the opposite one.

    `said` has the probability of each of `PAIR_OUTPUTS`.
    """
    for act in (SALE, SHARING):
        if said[act] >= min(0.5, max(said[SALE], said[SHARING])):
            conditional, denied = said[f"{act} {CONDITIONAL}"], said[f"{act} {DENIED}"]
            stance = STANCES[np.argmax([1 - conditional - denied, conditional, denied])]
            sureness = {AFFIRMED: 1 - denied, DENIED: min(conditional + denied, 1)}.get(stance, 1)
            purposes: list[str | None] = [SALE] if act == SALE else [each for each in PURPOSES if said[each] >= 0.5]
            yield from ((purpose, stance, sureness) for purpose in purposes or [None])
