"""Changes in a site's terms, such as its age limit or whether it trains AI on people's data."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

from smallprint.conf.history import BETTER, NEUTRAL, WORSE, load_hints
from smallprint.conf.term import Term, Value, bundled_terms
from smallprint.udfs.history import doubts
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.history.steps import UNNOTICED, Answer, Items, Step, listed_steps, steps_of


def term_changes(series: Sequence[Standing], mandates: Mandates) -> Iterator[Change]:
    for name, labels in load_hints().term_labels.items():
        if name not in series[0].main.terms:
            continue
        term = bundled_terms()[name]
        for change in (_of_set if term.type == "set" else _of_value)(series, term):
            yield from change.under_each_law(mandates, labels)


def _of_value(series: Sequence[Standing], term: Term) -> Iterator[Change]:
    for step in steps_of(series, partial(_answer, term)):
        had, has = (cast("Value", each.value) if each.statements else term.unstated for each in (step.had, step.has))
        yield _change(step, term, had, has, f"{_in_words(had)} before, and now {_in_words(has)}")


def _answer(term: Term, standing: Standing) -> Answer:
    for capture in standing.captures:
        value, _, stated = capture.terms[term.id]
        if stated and not isinstance(value, list):
            return Answer.given(value, capture, *stated.values())
    return Answer.silent(standing, [UNNOTICED, *(1 - capture.terms[term.id].score for capture in standing.captures)])


def _of_set(series: Sequence[Standing], term: Term) -> Iterator[Change]:
    def members(capture: Capture) -> Items:
        return capture.terms[term.id].stated

    for names, step in listed_steps(series, members):
        lacking = step.before if step.has.statements else step.after
        topics = [
            clue.topic for clue in term.clues if clue.value in names or (not clue.value and _is_cited(step, clue.topic))
        ]
        if any(capture.said(topic) for capture in lacking.captures for topic in topics):
            step.doubt = step.doubt or (doubts.MAYBE_SAID_BEFORE if step.has.statements else doubts.MAYBE_REWORDED)
        had, has, words = ([], names, "now") if step.has.statements else (names, [], "no longer")
        yield _change(step, term, had, has, f"{words} {', '.join(map(_in_words, names))}")


def _is_cited(step: Step, topic: str) -> bool:
    return any(each.topic == topic for each in (*step.had.statements, *step.has.statements))


def _change(step: Step, term: Term, had: Value, has: Value, words: str) -> Change:
    direction = WORSE if term.is_worse(had, has) else BETTER if term.is_worse(has, had) else NEUTRAL
    change = Change.of(step, term.id, "term_changed", direction, f"{term.title}: {words}")
    if not (step.had.statements and step.has.statements) and bool(step.before.pointer) != bool(step.after.pointer):
        change.doubt = change.doubt or doubts.MAYBE_MOVED
    return change


def _in_words(value: Value) -> str:
    if value in (None, "silent") or value is False:
        return "not stated"
    return "stated" if value is True else str(value).replace("_", " ")
