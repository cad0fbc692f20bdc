"""The value of each term for a whole text, as a query over its statements."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from smallprint.conf.language import ENGLISH
from smallprint.conf.term import Aside, Clue, Term, Value, bundled_terms
from smallprint.udfs.statements.description import Description, is_for
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, MENTIONS, Statement
from smallprint.udfs.statements.values import NUMBER_FORMS, number_for_region

_MOST_EVIDENCE = 3
_SCORE = attrgetter("score")
TRUE = "true"


class TermValue(NamedTuple):
    """What a text gives for one term."""

    value: Value
    score: float
    """The probability of the value, or of a set's least likely member. Unstated: that no passage states one."""
    stated: dict[str, list[Statement]]
    """The statements behind the value, or behind each member of a set, the likeliest first. A flag's key is `true`."""

    @property
    def evidence(self) -> list[int]:
        """The positions of the segments that state the value: each member's best passage first."""
        return evidence_of(self.stated.values())


def evidence_of(members: Collection[Sequence[Statement]]) -> list[int]:
    """Return the positions of the best few statements behind some values: each value's best passage first."""
    ranked = [each[rank].position for rank in range(_MOST_EVIDENCE) for each in members if rank < len(each)]
    return list(dict.fromkeys(ranked))[: max(_MOST_EVIDENCE, len(members))]


def term_values(text: Description, terms: Iterable[Term] | None = None) -> dict[str, TermValue]:
    """Return the text's value for each of the terms, or of the bundled ones, by the term's id.

    A term that the text's language is not read for is left out.
    """
    asked = bundled_terms().values() if terms is None else terms
    return {term.id: term_value(text, term) for term in asked if was_read_for(text, term)}


def was_read_for(text: Description, term: Term) -> bool:
    """Return whether the text's language has a model for every topic that the term rests on."""
    return text.language == ENGLISH or all(text.was_read_for(topic) for clue in term.clues for topic in clue.topics)


def term_value(text: Description, term: Term, region: str | None = None) -> TermValue:
    """Return the term's value for a region's people, or for the whole policy.

    Where one value is picked, what the text tells that region in particular overrides what it tells everyone.
    """
    # Two rulebooks may give one id to different terms. The term is kept too, so that its address stays its own.
    if not (known := text.answers.get((id(term), region))):
        known = text.answers[id(term), region] = term, _term_value(text, term, region)
    return known[1]


def _term_value(text: Description, term: Term, region: str | None) -> TermValue:
    clues = [clue for clue in term.clues if clue.topic in text.by_topic]
    if not clues:
        return TermValue(term.unstated, 1.0, {})
    found = [each for clue in clues if text.said(clue.topic, clue.stance) for each in _valued(text, term, clue, region)]
    if not found:
        return TermValue(term.unstated, _silence(text, clues), {})
    if region and term.type in ("choice", "number") and term.pick != "first":
        found = [each for each in found if each[1].included] or found
    passages: dict[str, dict[int, Statement]] = {}
    for value, statement in found:
        passages.setdefault(value, {}).setdefault(statement.position, statement)
    stated = {value: sorted(each.values(), key=_SCORE, reverse=True) for value, each in passages.items()}
    if term.type == "set":
        return TermValue(list(stated), min(each[0].score for each in stated.values()), stated)
    picked = _picked(term, stated)
    typed = int(picked) if term.type == "number" else True if term.type == "flag" else picked
    return TermValue(typed, stated[picked][0].score, {picked: stated[picked]})


def statements_on(text: Description, topic: str, stance: str, region: str | None) -> list[Statement]:
    """Return the statements that take a stance on a topic for the region's people, weighed as findings weigh them."""
    if stance == AFFIRMS:
        is_right = topic in text.labels and text.labels[topic].is_right
        found = text.grants(topic) if is_right else text.admissions(topic)
    else:
        found = text.denials(topic) if stance == DENIES else text.said(topic, stance)
    return [each for each in found if is_for(each, region)] if region else found


def set_aside(text: Description, aside: Aside | None) -> set[int]:
    """Return the positions of the passages that are to be left out of account."""

    def affirming(topics: Sequence[str]) -> set[int]:
        return {each.position for topic in topics for each in text.said(topic, AFFIRMS)}

    return affirming(aside.topics) - affirming(aside.unless) if aside else set()


def _valued(text: Description, term: Term, clue: Clue, region: str | None) -> Iterator[tuple[str, Statement]]:
    """Yield each statement that fits the clue, after the value that it gives."""
    if clue.beside and all(each.score < clue.least for each in _affirming(text, clue.beside, region)):
        return
    if clue.unless and {each.position for each in _affirming(text, clue.unless, region)} - set_aside(text, clue.aside):
        return
    passages = {each.position for each in _affirming(text, clue.within, region)} if clue.within else ()
    for each in statements_on(text, clue.topic, clue.stance, region):
        is_limited = term.for_everyone and not region and each.included
        if each.score < clue.least or is_limited or (clue.within and each.position not in passages):
            continue
        value = TRUE if term.type == "flag" else clue.value or each.value
        if term.form and not (value or "").isdecimal():  # Only the bundled topics get their numbers from `annotate`.
            value = NUMBER_FORMS[term.form](text.segments[each.position].text)
        if term.form and region:
            value = number_for_region(term.form, text.segments[each.position].text, region) or value
        if value and (clue.above is None or int(value) > clue.above):
            yield value, each


def _affirming(text: Description, topics: Sequence[str], region: str | None) -> list[Statement]:
    return [each for topic in topics for each in statements_on(text, topic, AFFIRMS, region)]


def _picked(term: Term, stated: dict[str, list[Statement]]) -> str:
    if term.pick == "likeliest":
        return max(stated, key=lambda value: stated[value][0].score)
    return next(iter(stated)) if term.pick == "first" else (max if term.pick == "largest" else min)(stated, key=int)


def _silence(text: Description, clues: Sequence[Clue]) -> float:
    """Return the probability that a text states no value, by the passage on the term that came closest to one."""
    doubts = [
        each.score if each.stance == MENTIONS else 1 - each.score
        for clue in clues
        for each in text.by_topic[clue.topic]
        if each.stance == MENTIONS or (each.stance == clue.stance and each.score < clue.least)
    ]
    return round(min(doubts, default=1.0), 4)
