"""Texts that are labelled with who gets which data, and the linker's examples that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smallprint.udfs.annotate.sharing.aspects import CONDITIONAL, DENIED, PERSONAL, PURPOSES, SALE, SPECIFIC
from smallprint.udfs.annotate.sharing.cues import COMPANY, CueFinder
from smallprint.udfs.annotate.sharing.excerpts import Excerpt, Layout
from smallprint.udfs.annotate.sharing.linker import DATA, LISTED, PAIR_OUTPUTS, RECEIVERS, SHARING
from smallprint.udfs.annotate.stances import PassageTokenizer, in_context
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.text.ngrams import Floats, NgramScorer
from smallprint.udfs.text.segment import Segment

_NAMES = (*DATA, *RECEIVERS)
_PURPOSE_WEIGHT, _PLAIN_WORTH = 0.3, 0.3
# Most passages that nobody read have no flow, but those that have one are many.
_UNREAD_WEIGHT = 0.1
_LEAST_TEXTS, _PENALTY = 8, 0.5
_LEAST_UNSEEN = 3


class Flow(NamedTuple):
    """A labelled flow. It stands for each pair of one of its categories and one of its kinds."""

    categories: list[str]
    kinds: list[str]
    stance: str
    purposes: list[str]


@dataclass
class LinkedText:
    segments: list[Segment]
    flows: dict[int, list[Flow]]
    """The flows that each passage completes, for the positions that were read, in order."""


class LinkExample(NamedTuple):
    excerpt: Excerpt
    flows: list[list[Flow]]
    """Of each passage that is asked."""
    cued: list[tuple[int, int]]
    """The tokens at which the lexicon finds a name, each with that name's number. They only give learning a start."""

    @property
    def worth(self) -> float:
        """How much it has to teach for its length. Flows of a statutory category are the rare ones."""
        is_specific = any({*SPECIFIC, LISTED}.intersection(flow.categories) for flows in self.flows for flow in flows)
        return 1 if is_specific else _PLAIN_WORTH

    def targets(self, passages: int, tokens: int) -> list[Floats]:
        """Return the cued tokens, the targets and weights of the names, and those of the pairs, padded to these sizes.

        Data is learnt only where there is a flow, and a pair only where both of its names are meant.
        """
        cued = np.zeros((tokens, len(_NAMES)), np.float32)
        for token, name in self.cued:
            cued[token, name] = 1
        names, name_weights = np.zeros((2, passages, len(_NAMES)), np.float32)
        pairs, weights = np.zeros((2, passages, len(DATA), len(RECEIVERS), len(PAIR_OUTPUTS)), np.float32)
        for at, flows in zip(self.excerpt.asked, self.flows, strict=True):
            name_weights[at, 0 if flows else len(DATA) :] = 1
            for flow in flows:
                rows, columns = list(map(DATA.index, flow.categories)), list(map(RECEIVERS.index, flow.kinds))
                names[at, [*rows, *(len(DATA) + each for each in columns)]] = 1
                for output, (target, weight) in _pair_targets(flow).items():
                    block, column = np.ix_(rows, columns), PAIR_OUTPUTS.index(output)
                    own, own_weights = pairs[at, ..., column], weights[at, ..., column]
                    own[block], own_weights[block] = np.maximum(own[block], target), weight
            is_meant = np.outer(*np.split(names[at], [len(DATA)]))
            weights[at, ..., 0] = is_meant
            weights[at] /= max(is_meant.sum(), 1) ** 0.5
        return [cued, names, name_weights, pairs, weights]


def _pair_targets(flow: Flow) -> dict[str, tuple[bool, float]]:
    """Return the target and the weight of each output that a flow teaches."""
    purposes = set(flow.purposes) - {SALE}
    acts = {SALE: SALE in flow.purposes, SHARING: bool(purposes) or SALE not in flow.purposes}
    taught = {"joined": (True, 1.0)} | {act: (is_done, 1.0) for act, is_done in acts.items()}
    taught |= {each: (each in purposes, _PURPOSE_WEIGHT) for each in PURPOSES if acts[SHARING]}
    for act in filter(acts.get, acts):
        taught |= {f"{act} {stance}": (flow.stance == stance, 1.0) for stance in (CONDITIONAL, DENIED)}
    return taught


def link_examples(text: LinkedText, tokenizer: PassageTokenizer, cues: CueFinder) -> Iterator[LinkExample]:
    layout = Layout(text.segments, tokenizer)
    for excerpt in layout.excerpts(at for at in text.flows if text.segments[at].kind != "heading"):
        cued = []
        for index, marked in enumerate(map(layout.marked, excerpt.positions)):
            start, length = excerpt.owners.index(index), excerpt.owners.count(index)
            ends = tokenizer.offsets(marked)[:, 1]
            for mention in cues.mentions(marked):
                name, token = mention.cue.removeprefix(COMPANY), int(ends.searchsorted(mention.start, "right"))
                if name in _NAMES and name != PERSONAL and token < length:
                    cued.append((start + token, _NAMES.index(name)))
        flows = []
        for at in excerpt.asked:
            in_sight = {_NAMES[name] for token, name in cued if excerpt.owners[token] <= at}
            flows.append([_as_seen(flow, in_sight) for flow in text.flows[excerpt.positions[at]]])
        yield LinkExample(excerpt, flows, cued)


def _as_seen(flow: Flow, in_sight: set[str]) -> Flow:
    """Return a flow as its excerpt shows it. The labeller may have seen a list that lies before the excerpt."""
    unseen = SPECIFIC.intersection(flow.categories) - in_sight
    if len(unseen) < _LEAST_UNSEEN:
        return flow
    return flow._replace(categories=[*(each for each in flow.categories if each not in unseen), LISTED])


def fit_flow_finder(texts: Sequence[LinkedText]) -> NgramScorer:
    """Fit the regression that says which passages may complete a flow, and so are worth the linker's time."""
    matrix = NgramMatrix((in_context(text.segments) for text in texts), _LEAST_TEXTS)
    places = [text.flows.get(at) for text in texts for at in range(len(text.segments))]
    targets = np.array([[bool(flows)] for flows in places], np.float32)
    weights = np.array([_UNREAD_WEIGHT if flows is None else 1 for flows in places], np.float32)
    return matrix.scorer(*matrix.fit(targets, weights, _PENALTY))
