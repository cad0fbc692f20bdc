"""A flow, first as a method drafts it in word indices, and then as the lake stores it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.annotate.flows.labelled import PARAMETERS
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.negation import JOINERS, has_exception, is_negated
from smallprint.udfs.text.sentence import Sentence

Words = tuple[int, int]
"""A first word, and the word after the last."""

_EDGE = frozenset([*",.;:-–•*/", "and", "or"])
_INTRODUCES_PARTY = frozenset(("with", "to", "from", "by"))
_RUN = re.compile(b"\x01+")
_AGENT_REACH = 5
_EMPTY = frozenset("a an the and or of to in on for with from by as".split())
_THIRD_PARTY = re.compile(r"third|other|compan|part(?:y|ies)|anyone|entit|organi[sz]ation|they", re.I)
_TANGLED_WORDS, _TANGLED_FLOWS = 70, 5


@dataclass
class Draft:
    """A flow as a method first finds it: its verb and each parameter's spans, as word indices in one sentence."""

    verb: int | None
    parts: dict[str, list[Words]] = field(default_factory=lambda: {parameter: [] for parameter in PARAMETERS})
    negated: bool = False
    """What the method itself found. The rules of negation are applied besides."""
    score: float | None = None


class Phrase(NamedTuple):
    parameter: str
    position: int
    """Of its segment, which is the list's lead-in for a phrase that an item inherits."""
    start: int
    end: int


@dataclass
class Flow:
    position: int
    verb: str
    """Its plain form, or empty where the statement has none."""
    negated: bool
    phrases: list[Phrase]
    score: float | None = None
    tangled: bool = False
    categories: list[str] | None = None
    receiver_kinds: list[str] | None = None
    """These two are None until a model of sharing gives them, and then the lexicon does."""

    def texts_of(self, parameter: str, texts: Sequence[str]) -> list[str]:
        return [texts[each.position][each.start : each.end] for each in self.phrases if each.parameter == parameter]

    def named_categories(self, texts: Sequence[str], glossary: Glossary) -> list[str]:
        return _distinct(name for phrase in self.texts_of("attribute", texts) for name in glossary.categories(phrase))

    def named_kinds(self, texts: Sequence[str], glossary: Glossary) -> list[str]:
        action = glossary.action_of.get(self.verb)
        return _distinct(
            kind for phrase in self.texts_of("receiver", texts) for kind in _kinds(phrase, action, glossary)
        )

    def row(self, texts: Sequence[str], glossary: Glossary) -> dict[str, Any]:
        """Return the flow as a row of the table `flows`. `texts` are the texts of all segments."""
        by_parameter: dict[str, list[str]] = {parameter: [] for parameter in PARAMETERS}
        for parameter, position, start, end in self.phrases:
            by_parameter[parameter].append(texts[position][start:end])
        action = glossary.action_of.get(self.verb)
        # Only a sending has two parties to name.
        expected = [each for each in PARAMETERS if each != "sender" or action in ("send", None)]
        return {
            "position": self.position,
            "verb": self.verb,
            "negated": self.negated,
            **by_parameter,
            "action": action,
            "categories": self.named_categories(texts, glossary) if self.categories is None else self.categories,
            "receiver_kinds": self.named_kinds(texts, glossary) if self.receiver_kinds is None else self.receiver_kinds,
            "omits": [parameter for parameter in expected if not by_parameter[parameter]],
            "tangled": self.tangled,
            "score": self.score,
            "offsets": [phrase._asdict() for phrase in self.phrases],
        }


def _distinct(names: Iterable[str]) -> list[str]:
    return sorted(set(names))


def _kinds(receiver: str, action: str | None, glossary: Glossary) -> tuple[str, ...]:
    """Return the kinds of a receiver. An unknown name that collects or uses is mostly the business itself."""
    is_third = action == "send" or _THIRD_PARTY.search(receiver)
    return glossary.receiver_kinds(receiver) or (("other_third_party",) if is_third else ("first_party",))


def finish(drafts: Sequence[Draft], sentence: Sentence, position: int, glossary: Glossary) -> list[Flow]:
    """Turn one sentence's drafts into flows, with trimmed phrases, character offsets and negation."""
    tangled = (
        (len(sentence.words) > _TANGLED_WORDS and sum(word[0].isalnum() for word in sentence.words) > _TANGLED_WORDS)
        or len({str(draft.parts["attribute"]) for draft in drafts}) >= _TANGLED_FLOWS
        or sentence.words.count(":") > 1 + sentence.text.count("://")
    )
    flows = []
    for draft in drafts:
        verb = "" if draft.verb is None else sentence.lower[draft.verb]
        verb = glossary.lemma_of.get(verb, verb)
        phrases = list(_phrases(draft, sentence, position, sends=glossary.action_of.get(verb) == "send"))
        negated = draft.negated or is_negated(sentence.lower, draft.verb, glossary)
        # Only if the flow carries its condition, or it would read as unconditional.
        if negated and draft.verb is not None and draft.parts["transmission_principle"]:
            negated = not has_exception(sentence.lower, draft.verb, verb)
        flows.append(Flow(position, verb, negated, phrases, draft.score, tangled))
    return flows


def _phrases(draft: Draft, sentence: Sentence, position: int, *, sends: bool) -> Iterator[Phrase]:
    agents = {
        sentence.lower[stop - 1]
        for first, stop in draft.parts["receiver"]
        if sends and _is_agent(sentence.lower, draft.verb, first)
    }
    for parameter, spans in draft.parts.items():
        for span in sorted(set(spans)):
            words = _trimmed(span, sentence, is_party=parameter in ("sender", "receiver"))
            if not words:
                continue
            first, stop = words
            is_sending = sends and parameter == "receiver" and _is_agent(sentence.lower, draft.verb, first)
            if parameter == "receiver" and first < (draft.verb or 0) and sentence.lower[stop - 1] in agents:
                continue  # An earlier mention of whoever sends it.
            name = "sender" if is_sending else parameter
            yield Phrase(name, position, sentence.spans[first][0], sentence.spans[stop - 1][1])


def _is_agent(words: list[str], verb: int | None, first: int) -> bool:
    """Return whether the phrase at `first` performs a passive verb, as in "is shared or sold by the vendor"."""
    if verb is None or first <= verb:
        return False
    while verb + 1 < first and not JOINERS.isdisjoint(words[verb : verb + 2]):
        verb += 1
    return first - verb <= _AGENT_REACH and "by" in words[max(first - 2, 0) : first]


def _trimmed(span: Words, sentence: Sentence, *, is_party: bool) -> Words | None:
    """Strip punctuation and joining words from a span's ends. Return None if no content word is left."""
    (first, stop), words = span, sentence.lower
    while first < stop and (
        words[first] in _EDGE or words[first] == ")" or (is_party and words[first] in _INTRODUCES_PARTY)
    ):
        first += 1
    while first < stop and (words[stop - 1] in _EDGE or words[stop - 1] == "("):
        stop -= 1
    if words[stop : stop + 1] == [")"] and words[first:stop].count("(") > words[first:stop].count(")"):
        stop += 1
    return (first, stop) if any(word[0].isalnum() and word not in _EMPTY for word in words[first:stop]) else None


def runs_of(marked: NDArray[np.bool_]) -> list[Words]:
    """Return the spans of consecutive true values."""
    return [run.span() for run in _RUN.finditer(marked.tobytes())]


def overlap(one: Words, other: Words) -> int:
    return max(min(one[1], other[1]) - max(one[0], other[0]), 0)
