"""Follows one subject through a site's standings, and finds the steps at which its answer really changed.

A model's answer can flip over a passage that was only reworded, or that did not change at all. So an answer that
differs is a step only if its passages differ too.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from smallprint.udfs.compare.alignment import Side
from smallprint.udfs.history import doubts
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.statements.statement import Statement

FIRM, _WORTH_A_LOOK = 0.8, 0.45
"""The least probability of a firm step, and of one that is reported with a doubt."""
UNNOTICED = 0.08
"""The probability that a text states a term or a flow in a passage that the model did not notice at all."""
_IF_REWORDED, _IF_RETOUCHED, _IF_REWRITTEN = 0.6, 0.4, 0.8
"""What is left of a step's probability if the other text has a like passage, nearly the same one, or is all new."""
_LIKE_A_NEW_ONE, _NEARLY_THE_SAME = 0.45, 0.75
_MOST_CUT = 3
_JOINING_WORD = 3
"""The length up to which a word, such as "and", may come with the shortening of a list."""
_MOST_QUOTED = 3
_SAME_VARIANT = 0.97
Items = Mapping[str, Sequence[Statement]]
"""What a capture lists, by name, each with the statements that list it."""


class Answer(NamedTuple):
    """What a standing says on one subject."""

    value: Hashable
    capture: Capture
    statements: Sequence[Statement]
    """Those that give the value, the best first. Empty if the standing says nothing."""
    score: float

    @classmethod
    def given(cls, value: Hashable, capture: Capture, statements: Sequence[Statement]) -> "Answer":
        return cls(value, capture, statements, max(each.score for each in statements))

    @classmethod
    def silent(cls, standing: Standing, probabilities: Iterable[float] = (), value: Hashable = None) -> "Answer":
        """`probabilities` are those of passages giving an answer after all."""
        return cls(value, standing.main, (), 1 - max(probabilities, default=0))

    @property
    def firm(self) -> list[Statement]:
        return [each for each in self.statements if each.score >= min(FIRM, self.score)]

    def quote(self) -> str | None:
        return (
            self.capture.quote(
                sorted({at for each in self.firm[:_MOST_QUOTED] for at in (*each.evidence, each.position)})
            )
            or None
        )


class Trace(NamedTuple):
    """What a neighbouring standing has of an answer's passages."""

    likeness: int
    capture: Capture | None = None
    position: int = 0
    """The passage there that is most like one of the answer's."""
    source: int = 0
    """The answer's passage that it is like."""


ABSENT, CUT_SHORT, REWORDED, RETOUCHED, KEPT = range(5)
"""The values of `Trace.likeness`. A passage that is cut short has lost words there, and gained none."""


@dataclass(eq=False)
class Step:
    """Two neighbouring standings whose answers differ, whatever the law."""

    before: Standing
    after: Standing
    had: Answer
    has: Answer
    went: Trace
    came: Trace
    """What the later standing has of `had`, and the earlier one of `has`."""
    old: Capture
    new: Capture
    """The two versions of the page that changed."""
    doubt: str | None = None
    alternates: bool = False


def steps_of(
    series: Sequence[Standing],
    answer_of: Callable[[Standing], Answer],
    is_borne_out: Callable[[Step], bool] | None = None,
    *,
    is_name: bool = False,
) -> list[Step]:
    """Return the steps in order. `is_borne_out` replaces the test that some passage of either answer has changed.

    `is_name` says that the answer is a name, which no rewording can hide.
    """
    steps, had = [], answer_of(series[0])
    for before, after in pairwise(series):
        has = answer_of(after)
        if has.value != had.value and (step := _step(before, after, had, has)):
            probability = had.score * has.score * (1 if is_name else _unless_reworded(step))
            if probability >= _WORTH_A_LOOK and (is_borne_out or has_changed_passage)(step):
                step.doubt = doubts.doubt_about(step.old, step.new, is_loss=not has.statements)
                step.doubt = step.doubt or (_doubt_of_reading(step) if probability < FIRM else None)
                steps.append(step)
            elif step.went.capture and step.went.likeness >= REWORDED:
                # The model wavered, so the earlier answer stands for as long as its passage does.
                moved = had.statements[0]._replace(position=step.went.position, evidence=[step.went.position])
                has = had._replace(capture=step.went.capture, statements=[moved])
        had = has
    _mark_alternation(steps)
    return steps


def listed_steps(
    series: Sequence[Standing],
    items_of: Callable[[Capture], Items],
    is_borne_out: Callable[[Step], bool] | None = None,
    *,
    is_name: bool = False,
) -> Iterator[tuple[list[str], Step]]:
    """Follow each item of a list. Yield the names that came, or went, in one revision, with a step that cites them."""
    items = cache(items_of)

    def answer(name: str, standing: Standing) -> Answer:
        capture = next((each for each in standing.captures if name in items(each)), None)
        return (
            Answer.given(name, capture, items(capture)[name])
            if capture
            else Answer.silent(standing, [UNNOTICED * (not is_name)])
        )

    listed = [{name for capture in standing.captures for name in items(capture)} for standing in series]
    together: dict[tuple[object, ...], dict[str, Step]] = defaultdict(dict)
    for name in sorted(set.union(*listed) - set.intersection(*listed)):
        for step in steps_of(series, partial(answer, name), is_borne_out, is_name=is_name):
            together[step.old, step.new, bool(step.has.statements), step.doubt][name] = step
    for steps in together.values():
        first = next(iter(steps.values()))
        had = first.had._replace(statements=[each for step in steps.values() for each in step.had.statements[:1]])
        has = first.has._replace(statements=[each for step in steps.values() for each in step.has.statements[:1]])
        yield list(steps), replace(first, had=had._replace(score=0), has=has._replace(score=0))


def has_changed_passage(step: Step) -> bool:
    """Return whether some answer's passage changed, and no passage that stayed is read differently."""
    sides = [(answer, found) for answer, found in ((step.had, step.went), (step.has, step.came)) if answer.statements]
    kept = [(answer.statements[0], found) for answer, found in sides if found.likeness == KEPT]
    return len(kept) < len(sides) and all(
        found.capture and found.position in [each.position for each in found.capture.said(own.topic, own.stance)]
        for own, found in kept
    )


def trace(capture: Capture, statements: Iterable[Statement], other: Standing, *, is_later: bool) -> Trace:
    """Return the closest that any page of a neighbouring standing comes to one of the statements' passages."""
    found = [Trace(ABSENT)]
    for page in other.captures:
        own, theirs = capture.aligned_with(page) if is_later else page.aligned_with(capture)[::-1]
        for each in statements:
            likeness, position = _likeness(own, theirs, each)
            if position is not None:
                found.append(Trace(likeness, page, position, each.position))
    return max(found, key=lambda each: each.likeness)


def _likeness(own: Side, theirs: Side, statement: Statement) -> tuple[int, int | None]:
    at = statement.position
    if at in own.kept:
        return KEPT if all(each in own.kept for each in statement.evidence) else REWORDED, own.kept[at]
    counterpart, closest, similarity = own.changed[at]
    if counterpart is not None:
        stems, other_stems = set(own.text.stems(at)), set(theirs.text.stems(counterpart))
        lost, gained = stems - other_stems, other_stems - stems
        is_recognisable = len(stems) < _MOST_CUT * len(other_stems)
        if len(lost) > len(gained) and is_recognisable and all(len(stem) <= _JOINING_WORD for stem in gained):
            return CUT_SHORT, counterpart
        return RETOUCHED if closest == counterpart and similarity >= _NEARLY_THE_SAME else REWORDED, counterpart
    is_like = similarity >= (_LIKE_A_NEW_ONE if closest in theirs.changed else _NEARLY_THE_SAME)
    return REWORDED, closest if is_like else None


def _step(before: Standing, after: Standing, had: Answer, has: Answer) -> Step | None:
    """Return None if the page that gave an answer has no version in the other standing, as when it has lapsed."""
    old = had.capture if had.statements else before.version_of(has.capture, after)
    new = has.capture if has.statements else after.version_of(had.capture, before)
    if not old or not new:
        return None
    went = trace(had.capture, had.firm, after, is_later=True)
    return Step(before, after, had, has, went, trace(has.capture, has.firm, before, is_later=False), old, new)


def _unless_reworded(step: Step) -> float:
    """Return the probability that neither text gives the other's answer in words that the model missed."""
    probability = 1.0
    alignment = step.old.aligned_with(step.new)
    for found, other, side in ((step.went, step.has, alignment.after), (step.came, step.had, alignment.before)):
        if found.position not in [each.position for each in other.statements]:
            probability *= {REWORDED: _IF_REWORDED, RETOUCHED: _IF_RETOUCHED}.get(found.likeness, 1)
        if not other.statements:
            probability *= _IF_REWRITTEN ** (len(side.changed) / len(side.text.segments))
    return probability


def _doubt_of_reading(step: Step) -> str:
    if step.had.statements and step.had.score < min(FIRM, step.has.score):
        return doubts.MAYBE_NEVER_MADE
    if step.has.statements and step.has.score < min(FIRM, step.had.score):
        return doubts.MAYBE_NOT_MADE
    return doubts.MAYBE_REWORDED if step.had.statements else doubts.MAYBE_SAID_BEFORE


def _mark_alternation(steps: Sequence[Step]) -> None:
    """Doubt the steps between two texts that a site serves in turn. A last loss was never undone, and so it stands."""
    for one, other in pairwise(steps):
        first, last = one.old, other.new
        is_return = one.had.value == other.has.value and first.last_updated == last.last_updated
        if is_return and first.text.likeness(last.text) >= _SAME_VARIANT:
            for step in (one,) if other is steps[-1] and not other.has.statements else (one, other):
                step.alternates, step.doubt = True, step.doubt or doubts.ALTERNATES
