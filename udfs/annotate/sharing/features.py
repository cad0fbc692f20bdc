"""The features by which the linker judges a candidate, and a pair of data and a receiver."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise

from smallprint.udfs.annotate.negation import NEGATORS
from smallprint.udfs.annotate.sharing.aspects import DEIDENTIFIED, OTHER, PERSONAL, PURPOSES
from smallprint.udfs.annotate.sharing.candidates import (
    COLLECTED,
    DATA,
    DENYING,
    GIVING,
    HEADER,
    LAYOUT,
    LIST,
    OWN,
    RECEIVERS,
    Candidate,
)
from smallprint.udfs.annotate.sharing.cues import COMPANY, VERBS, Mention
from smallprint.udfs.annotate.sharing.passages import ScoredPassage, column_of, cues_of
from smallprint.udfs.text.words import words

Features = dict[str, float]
Setting = Callable[[str], Features]
"""Gives the features that all of a passage's candidates share, each named with a prefix. They must not be changed."""

_WORD_VALUE, _NEIGHBOUR_VALUE = 0.3, 0.5
"""A feature of smaller value is regularised more."""
_MOST_WORDS, _NEIGHBOURS, _WINDOW = 40, 4, 50
_MOST_MENTIONS, _NEAR = 3, 20
_PREPOSITIONS = frozenset("with to from by for of about on through as including in".split())


def setting_features(passages: Sequence[ScoredPassage], position: int) -> Setting:
    """Return the features of a passage, its lead-in and its header, which all of its candidates share."""
    here = passages[position]
    features = _scores(here, "here") | {f"kind {here.segment.kind}": 1, f"size {_scale(len(here.segment.text))}": 1}
    features["denies and admits"] = 2 * bool(here.clauses[0])
    features |= {f"cue {cue}": _NEIGHBOUR_VALUE for cue in here.cues}
    features |= {f"header cue {cue}": _NEIGHBOUR_VALUE for cue in cues_of(here.header_mentions)}
    features |= _words(here.segment.text, "word") | _words(column_of(here.segment), f"header {here.row is None}")
    features |= _subject(passages, position)
    if here.lead_in is not None:
        lead_in = passages[here.lead_in]
        features |= _scores(lead_in, "lead-in") | {f"lead-in at {_scale(position - here.lead_in)}": 1}
        features |= _words(lead_in.segment.text[-100:], "lead-in")
    return cache(lambda prefix: {prefix + key: value for key, value in features.items()})


def candidate_features(
    passages: Sequence[ScoredPassage], position: int, candidate: Candidate, setting: Setting
) -> Features:
    """Return the features of the question whether the passage means the candidate."""
    here, there = passages[position], passages[candidate.source]
    name, place = candidate.name, candidate.place
    group = (
        OTHER
        if name == OTHER
        else place
        if place in (OWN, LIST, COLLECTED)
        else "layout"
        if place in LAYOUT
        else "reference"
    )
    features = setting(f"{group}: ") | {f"{group}: {name}": 1, f"{place}: {name}": _NEIGHBOUR_VALUE, place: 1}
    features |= {f"{name} for {purpose}": here.probabilities.get(purpose, 0) for purpose in PURPOSES}
    score = _strength(here.probabilities.get(name, 0))
    features |= {"score here": score, f"{group}: score here": score, f"score here: {name}": score / 2}
    if name == OTHER:
        return features | (_scores(passages[position - 1], "before other") if position else {})
    if place != OWN:
        side = DATA if name in DATA else RECEIVERS
        features |= {
            f"{place}: score there": _strength(there.probabilities.get(name, 0)),
            f"{place}: names its own": _strength(here.probability(side)),
            f"{place}: mentions its own": bool(here.cues & side),
            f"{place}: source names the other side": there.probability((DATA | RECEIVERS) - side),
            f"{place}: refers back": here.probabilities.get("refers_back", 0),
            f"{place}: same party": "same_party" in here.cues,
            f"{place}: rank {min(candidate.rank, 3)}": 1,
            f"{place}: at {_scale(position - candidate.source)}": 1,
            f"{place}: size {_scale(len(there.segment.text))}": 1,
        }
        features |= _scores(there, f"{group} source") | _words(there.segment.text[:60], f"{group} source")
    if place == LIST and there.lead_in is not None:
        features |= _scores(passages[there.lead_in], "its lead-in")
    text, mentions = there.segment.text, there.mentions
    if place == HEADER:
        text, mentions = column_of(here.segment), here.header_mentions
    named = _mentions(mentions, name)
    features |= {f"{place}: mentioned": bool(named), f"mentioned: {name}": bool(named)}
    if name in RECEIVERS:
        features |= _of_giving(passages, position, candidate, f"{group} {bool(named)}")
        features |= {key: 1 for each in named if place != HEADER for key in _among_verbs(there, each, group)}
    return features | {key: _NEIGHBOUR_VALUE for each in named for key in _neighbours(text, each)}


def pair_features(
    passages: Sequence[ScoredPassage], position: int, data: Candidate, receiver: Candidate, setting: Setting
) -> Features:
    """Return the features of the question whether this data goes to this receiver, and with which stance."""
    here = passages[position]
    of_data, of_receiver = (_mentions(here.mentions, each.name) for each in (data, receiver))
    is_named = f"data {data.name != PERSONAL}, receiver {receiver.name != OTHER}"
    clauses = _clause(here, of_data), _clause(here, of_receiver)
    features = setting("") | _scores(here, f"{is_named}: here")
    features |= {is_named: 1, receiver.name: 1, f"places {data.place} {receiver.place}": 1}
    features |= {f"data in {clauses[0]}": 2, f"{receiver.name == OTHER} in {clauses[1]}": 2, f"in {clauses}": 2}
    features |= {f"de-identified {data.name == DEIDENTIFIED} beside {DEIDENTIFIED in here.aspects}": 1}
    # A neighbouring sentence may set a condition: "We do so only if you opt in."
    denies = not here.aspects.isdisjoint(DENYING)
    # "Without your consent" sets a condition only after a denial.
    for each in here.mentions:
        if each.cue in ("exception", "shares_on_condition"):
            features[f"{each.term}, verbs deny {not here.cues.isdisjoint(DENYING)}"] = 3
    features |= _words(column_of(here.segment), f"header of denial {denies}")
    for offset in (-1, 1):
        if 0 <= position + offset < len(passages):
            features |= _words(passages[position + offset].segment.text[:_WINDOW], f"sentence {offset} {denies}")
    if here.lead_in is not None and here.cues.isdisjoint(VERBS):
        opening = passages[here.lead_in]
        features[f"bare item, denied {not opening.aspects.isdisjoint(DENYING)}, {'exception' in opening.cues}"] = 4
    # "We do not allow" stands before the first receiver, far from the verb that it denies.
    if starts := [each.start for each in here.mentions if cues_of([each]) <= RECEIVERS]:
        before = words(here.segment.text[: min(starts)])[-_NEIGHBOURS - 1 :]
        features |= {f"before the receivers {gram}": 1 for gram in (*before, *map(" ".join, pairwise(before)))}
    if of_receiver and _is_ruled_out(here, of_receiver[0]):
        features["receiver ruled out"] = 6
    if of_data and of_receiver:
        features[_alternation(here, data.name, receiver.name)] = 2
        pairs = [sorted((one.start, other.start)) for one in of_data for other in of_receiver]
        start, end = min(pairs, key=lambda pair: pair[1] - pair[0])
        between = cues_of(each for each in here.mentions if start < each.start < end) - {data.name, receiver.name}
        features |= {f"apart {_scale(end - start)}": 1} | _words(here.segment.text[start:end], "between")
        features[f"between: data {bool(between & DATA)}, receiver {bool(between & RECEIVERS)}"] = 1
    return features


def _subject(passages: Sequence[ScoredPassage], position: int) -> Features:
    """Return the features of who gives the data: the words before the first verb of giving.

    A capital says little at the start of a sentence, so a plural is taken for a name unless it is in lower case nearby.
    """
    here = passages[position]
    start = next((each.start for each in here.mentions if each.cue in ("shares", "sells")), 0)
    before = words(here.segment.text[:start])
    features = {f"before the verb {word}": _NEIGHBOUR_VALUE for word in before[-2 * _NEIGHBOURS :]}
    if 0 < len(before) <= _NEIGHBOURS and before[0].endswith("s") and "we" not in before:
        near = passages[max(position - _NEAR, 0) : position + _NEAR]
        features[f"subject is a common plural {any(f' {before[0]}' in each.segment.text for each in near)}"] = 3
    return features


def _of_giving(passages: Sequence[ScoredPassage], position: int, receiver: Candidate, prefix: str) -> Features:
    """Return the features that weigh a receiver's own score by how surely the passage gives data to anyone."""
    here = passages[position]
    gives = max(passages[at].probability(GIVING) for at in (position, here.lead_in) if at is not None)
    others, data = here.probability(RECEIVERS - {receiver.name}), here.probability(DATA)
    own = passages[receiver.source].probabilities.get(receiver.name, 0)
    signs = {"gives": gives, "others": others, "gives others": gives * others, "data": data, "gives data": gives * data}
    features = {f"{prefix} {sign}": 2 * value for sign, value in signs.items()}
    features |= {f"{prefix} scored, {sign}": value * _strength(own) for sign, value in signs.items()}
    return features | {f"{prefix} scored {int(own * 5)}, gives {round(gives * 2)}": 1}


def _among_verbs(passage: ScoredPassage, mention: Mention, prefix: str) -> Iterator[str]:
    """Yield features of where a receiver stands: after which verb and preposition, and whether in a row of others."""
    verbs = [each for each in passage.mentions if each.cue in VERBS]
    before = [each for each in verbs if each.start < mention.start][-1:]
    after = [each for each in verbs if each.start > mention.start][:1]
    yield f"{prefix} between {[each.cue for each in before]} and {[each.cue for each in after]}"
    yield from (f"{verb.cue} {_scale(verb.start - mention.start)} after" for verb in after)
    for verb in before:
        leading = [word for word in words(passage.segment.text[verb.start : mention.start]) if word in _PREPOSITIONS]
        yield from (f"{verb.cue} {_scale(mention.start - verb.start)} before", f"{prefix} {verb.cue} {leading[-1:]}")
    beside = cues_of(each for each in passage.mentions if abs(each.start - mention.start) < _WINDOW)
    if (beside - cues_of([mention])) & passage.aspects & RECEIVERS:
        yield f"{prefix} beside another receiver"


def _is_ruled_out(passage: ScoredPassage, receiver: Mention) -> bool:
    """Return whether a denial with no verb of its own, such as "but not with", comes between a verb and a receiver."""
    verbs = [each.start for each in passage.mentions if each.cue in VERBS and each.start < receiver.start]
    between = words(passage.segment.text[max(verbs, default=receiver.start) : receiver.start])
    return any(word in NEGATORS and following in ("to", "with") for word, following in pairwise(between))


def _scores(passage: ScoredPassage, prefix: str) -> Features:
    return {f"{prefix} {name}": _strength(score) for name, score in passage.summary.items()}


@lru_cache(1024)
def _strength(probability: float) -> float:
    """Return the log-odds, scaled so that a probability of 0.05 or less is 0 and one of 0.95 is 2."""
    probability = min(max(probability, 0.05), 0.99)
    return 1 + math.log(probability / (1 - probability), 19)


def _scale(number: int) -> int:
    return number.bit_length()


@lru_cache(1024)
def _words(text: str, prefix: str) -> Features:
    found = ["^", *words(text)[:_MOST_WORDS]]
    return dict.fromkeys([f"{prefix} {gram}" for gram in (*found, *map(" ".join, pairwise(found)))], _WORD_VALUE)


def _mentions(mentions: Sequence[Mention], name: str) -> list[Mention]:
    return [each for each in mentions if each.cue in (name, COMPANY + name)][:_MOST_MENTIONS]


def _neighbours(text: str, mention: Mention) -> Iterator[str]:
    """Yield features of the words around a mention, which tell "to the public" from "safety of the public"."""
    before = ["^", *words(text[max(mention.start - _WINDOW, 0) : mention.start])][-_NEIGHBOURS:]
    word, after, *_ = *words(text[mention.start : mention.start + _WINDOW]), "$", "$"
    yield from (
        mention.cue,
        f"{mention.cue} {word}",
        f"{mention.cue} {word} {after}",
        f"{before[-1]} {word} {mention.cue}",
    )
    yield from (f"next {after}", f"previous {before[-1]}", f"previous {' '.join(before[-2:])}")
    yield from (f"soon after {each}" for each in before)


def _alternation(passage: ScoredPassage, category: str, kind: str) -> str:
    """Describe how data and receivers take turns, as in "A to X, and B to Y", and where this pair stands."""
    names = (each.cue.removeprefix(COMPANY) for each in sorted(passage.mentions, key=lambda each: each.start))
    meant = passage.aspects & (DATA | RECEIVERS) | {category, kind}
    runs = [set(run) for _, run in groupby((name for name in names if name in meant), DATA.__contains__)]
    steps = [
        to - at for at, one in enumerate(runs) for to, other in enumerate(runs) if category in one and kind in other
    ]
    nearest = min(steps, key=lambda step: (abs(step), -step))
    return f"{min(len(runs), 5)} turns, data first {runs[0] <= DATA}, step {nearest}"


def _clause(passage: ScoredPassage, mentions: Sequence[Mention]) -> str:
    """Return which clause holds the mentions, in a passage that both denies and admits."""
    _, admitting = passage.clauses
    if not admitting or not mentions:
        return "neither" if admitting else "the whole"
    is_admitted = any(start <= each.start < end for each in mentions for start, end in admitting)
    return "the admission" if is_admitted else "the denial"
