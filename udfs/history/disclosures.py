"""Disclosures that a site gained, lost, narrowed or came to refuse."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cache, partial
from itertools import pairwise

from smallprint.conf.history import BETTER, NEUTRAL, WORSE
from smallprint.conf.region import reaches
from smallprint.conf.topic import POINTER
from smallprint.udfs.history import doubts
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.mandates import US, WORST_DISCLOSED, Mandate, Mandates
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.history.steps import KEPT, REWORDED, Answer, Step, has_changed_passage, steps_of, trace
from smallprint.udfs.statements.description import is_for
from smallprint.udfs.statements.places import named_places
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, DENIES_IN_PART, REFUSES, Statement
from smallprint.udfs.text.lead_ins import lead_ins

_KINDS = {
    "added": (BETTER, "added"),
    "removed": (WORSE, "removed"),
    "moved": (NEUTRAL, "moved to another page"),
    "narrowed": (WORSE, "now granted only in another region"),
    "refused": (WORSE, "now refused"),
    "dropped_refusal": (BETTER, "no longer refused"),
}


class Reach(IntEnum):
    """Whom a text makes a disclosure to, as one law sees it."""

    REFUSED = -1
    NOBODY = 0
    OTHERS = 1
    """Only people whom the law does not protect."""
    PROTECTED = 2


def disclosure_changes(series: Sequence[Standing], mandates: Mandates) -> Iterator[Change]:
    captures = list(dict.fromkeys(capture for standing in series for capture in standing.captures))
    for label, asking in mandates.by_label.items():
        if any(label not in capture.disclosures for capture in captures):
            continue
        if len({_gist(capture, label) for capture in captures}) == 1:
            continue
        # Most laws see the same course of a label, so each course is followed once.
        followed: dict[tuple[object, ...], list[Step]] = {}
        for mandate in asking:
            region = mandate.area if mandate.rules.counts_any_region else mandate.rules.protects
            answer_of = cache(partial(_answer, label=label, region=region, accepts_none=mandate.rule.accepts_none))
            course = tuple((each.value, *(one.position for one in each.statements)) for each in map(answer_of, series))
            if course not in followed:
                followed[course] = steps_of(series, answer_of, partial(_is_borne_out, label))
            found = [_change(step, mandate) for step in followed[course]]
            if mandate.area in (US, None):
                found += [
                    _move(before, after, answer_of(before), answer_of(after), mandate)
                    for before, after in pairwise(series)
                ]
            yield from (replace(change, law=mandate.law, mandate=mandate) for change in found if change)


def _gist(capture: Capture, label: str) -> tuple[object, ...]:
    made = capture.disclosures[label]
    return bool(made.evidence), made.denied, tuple(made.regions or ()), bool(capture.said_of(label, REFUSES))


def _answer(standing: Standing, *, label: str, region: str | None, accepts_none: bool) -> Answer:
    """Return the widest reach that a page of the standing gives the label."""
    answers = []
    for capture in standing.captures:
        made = capture.disclosures[label]
        is_made = made.evidence and (accepts_none or not made.denied)
        # A denial may rest on statements of other topics, such as selling.
        own = {each.position: each for each in capture.said_of(label, AFFIRMS)}
        cited = [own.get(at) or Statement(label, DENIES, made.score, at, [at]) for at in made.evidence if is_made]
        if cited and (not region or reaches(made.regions or (), region)):
            theirs = [each for each in cited if not made.regions or is_for(each, region)]
            answers.append(Answer.given(Reach.PROTECTED, capture, theirs or cited))
        elif refusals := [each for each in capture.said_of(label, REFUSES) if is_for(each, region)]:
            answers.append(Answer.given(Reach.REFUSED, capture, refusals))
        elif cited:
            answers.append(Answer.given(Reach.OTHERS, capture, cited))
    unsaid = (each.disclosures[label].score for each in standing.captures if not each.disclosures[label].evidence)
    return max(answers, key=_reach, default=None) or Answer.silent(standing, unsaid, Reach.NOBODY)


def _reach(answer: Answer) -> Reach:
    assert isinstance(answer.value, Reach)
    return answer.value


def _is_borne_out(label: str, step: Step) -> bool:
    if label in step.old.dates:  # A date stands at the edge of a page, which is what an archive most often clips.
        return _is_date_cut_out(step)
    if {step.had.value, step.has.value} != {Reach.PROTECTED, Reach.OTHERS}:
        return has_changed_passage(step)
    is_loss = step.had.value == Reach.PROTECTED
    wide, narrow, found = (step.had, step.has, step.went) if is_loss else (step.has, step.had, step.came)
    if found.likeness != KEPT and any(each.excluded for each in narrow.statements):
        return True
    # Where a section for one place ends is often misread, so the places that are named over the passage must differ.
    if found.capture:
        named, limited_to = _places_over(wide.capture, found.source), _places_over(found.capture, found.position)
    else:
        named = _places_over(wide.capture, wide.statements[0].position)
        limited_to = {region for each in narrow.statements for region in each.included}
    return bool(limited_to) and not (named and named <= limited_to)


def _is_date_cut_out(step: Step) -> bool:
    """Return whether a date's line has no like in the other text, though the passages around it have."""
    alignment = step.old.aligned_with(step.new)
    is_loss = bool(step.had.statements)
    answer, found, side = (step.had, step.went, alignment.before) if is_loss else (step.has, step.came, alignment.after)
    at = answer.statements[0].position
    return not found.capture and (not is_loss or (at - 1 in side.kept and at + 1 in side.kept))


def _places_over(capture: Capture, position: int) -> set[str]:
    """Return the regions that a passage, its headings, its lead-in or the passage before it name."""
    segments = capture.text.segments
    above = {position, max(position - 1, 0), lead_ins(segments)[position] or position}
    read = [*(segments[at] for at in above), segments[position]._replace(text=segments[position].context)]
    return {region for place in named_places(read) for region in place.regions}


def _change(step: Step, mandate: Mandate) -> Change | None:
    if not (kind := _kind(step, mandate)):
        return None
    direction, words = _KINDS[kind]
    if kind == "removed" and step.has.value == Reach.REFUSED:
        words = "granted before, and now refused"
    change = Change.of(step, mandate.label, kind, direction, f"{mandate.rule.title}: {words}")
    if kind == "moved":
        change.after_text = step.after.pointer
    elif kind == "removed" and not step.has.statements:
        if doubts.points_anew(step.old, step.new, mandate.rules.protects):
            change.doubt = change.doubt or doubts.MAYBE_MOVED
        # "We do not sell" that becomes "we do not sell for money" has not simply gone.
        if limited := step.new.said_of(mandate.label, DENIES_IN_PART):
            change.after_text = change.after_text or step.new.quote(limited[0].evidence)
    return change


def _kind(step: Step, mandate: Mandate) -> str | None:
    """Return what a step is under one law. It may be nothing, as when the law takes a denial of part for enough."""
    had, has = _reach(step.had), _reach(step.has)
    counts_others = mandate.rules.counts_any_region
    if has == Reach.REFUSED:
        return "removed" if had == Reach.PROTECTED else "refused"
    if had == Reach.REFUSED and has != Reach.PROTECTED:
        return "dropped_refusal"
    if max(had, has) == Reach.OTHERS and not counts_others:
        return None
    if has > had:
        return None if step.before.codes[mandate.number] <= WORST_DISCLOSED and had == Reach.NOBODY else "added"
    if step.after.verdict(mandate) == "stated_none":
        return None
    to_state_notice = step.after.pointer and mandate.area in (US, None) and had == Reach.PROTECTED
    pointers = (each for capture in step.after.captures for each in capture.said(POINTER, AFFIRMS))
    is_for_others = not counts_others and not any(is_for(each, mandate.rules.protects) for each in pointers)
    if to_state_notice and not is_for_others and mandate.label not in step.new.dates:
        return "moved"
    if has == Reach.OTHERS:
        return "narrowed" if step.after.is_for(mandate.area) else None
    return "removed"


def _move(before: Standing, after: Standing, had: Answer, has: Answer, mandate: Mandate) -> Change | None:
    """Return the move of a disclosure from the general policy to a state notice that was scanned."""
    is_in_notice = has.capture.is_state_notice and not had.capture.is_state_notice
    if not (is_in_notice and had.value == has.value == Reach.PROTECTED):
        return None
    successor = after.version_of(had.capture, before)
    if not successor or successor.disclosures[mandate.label].evidence:
        return None
    went = trace(had.capture, had.firm, Standing(after.day, [successor]), is_later=True)
    if went.likeness >= REWORDED:
        return None
    doubt = doubts.doubt_about(had.capture, successor, is_loss=False)
    step = Step(before, after, had, has, went, went, had.capture, has.capture, doubt)
    return Change.of(step, mandate.label, "moved", NEUTRAL, f"{mandate.rule.title}: {_KINDS['moved'][1]}")
