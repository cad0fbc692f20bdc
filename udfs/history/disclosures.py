"""Disclosures that a site gained, lost or narrowed. The texts are compared once a label, however many laws ask."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from smallprint.conf.history import load_hints
from smallprint.conf.region import reaches
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.history import doubts
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change, Edit
from smallprint.udfs.history.doubts import doubt_about, mark_alternation
from smallprint.udfs.history.evidence import Fate, fate
from smallprint.udfs.history.mandates import US, WORST_DISCLOSED, Mandate, Mandates
from smallprint.udfs.history.pointers import names_only_others, new_pointer, pointers_for
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.history.text import Text
from smallprint.udfs.history.topics import may_make, on_topic
from smallprint.udfs.statements.places import named_places

_LEAD_IN = 3
_SLIGHT_EDIT = 0.6
_SUMMARIES = {
    "added": "{}: added",
    "removed": "{}: removed",
    "moved": "{}: moved to another page",
    "narrowed": "{}: now granted only in another region",
}
_GAIN_DOUBTS = {Fate.MAYBE_NEVER_MADE: doubts.MAYBE_NOT_MADE, Fate.MAYBE_REWORDED: doubts.MAYBE_SAID_BEFORE}


class Reach(IntEnum):
    NOBODY = 0
    OTHERS = 1
    """Only people whom the law does not protect."""
    PROTECTED = 2


class Shift(NamedTuple):
    had: Reach
    has: Reach
    edit: Edit


def disclosure_changes(series: Sequence[Standing], mandates: Mandates) -> Iterator[Change]:
    captures = list(dict.fromkeys(capture for standing in series for capture in standing.captures))
    for label, asking in mandates.by_label.items():
        if label not in captures[0].disclosures:
            continue
        said = [capture.disclosures[label] for capture in captures]
        if len({(bool(each.evidence), each.denied, tuple(each.regions or ())) for each in said}) == 1:
            continue
        # Most laws see the same course of a label, so each course is worked out once.
        by_course: dict[tuple[object, ...], list[Shift]] = {}
        for mandate in asking:
            rules = mandate.rules
            region = mandate.area if rules.counts_any_region else rules.protects
            course = tuple(_reach(each, region, mandate.rule.accepts_none) for each in said)
            key = course, mandate.area
            if key not in by_course:
                by_course[key] = _shifts(series, label, dict(zip(captures, course, strict=True)), mandate.area)
            for shift in by_course[key]:
                kind = _kind(shift, mandate)
                edit = shift.edit
                if kind == "moved" and shift.has < shift.had:
                    edit = replace(edit, after_text=edit.after.pointer or edit.pointer)
                if kind:
                    yield Change(mandate, kind, _SUMMARIES[kind].format(mandate.rule.title), edit)


def _reach(disclosure: Disclosure, region: str | None, accepts_none: bool) -> Reach:
    if not disclosure.evidence or (disclosure.denied and not accepts_none):
        return Reach.NOBODY
    is_for_others = region and disclosure.regions and not reaches(disclosure.regions, region)
    return Reach.OTHERS if is_for_others else Reach.PROTECTED


def _shifts(series: Sequence[Standing], label: str, reach: dict[Capture, Reach], area: str | None) -> list[Shift]:
    """`shown` is the last standing whose verdict is taken to be so. Those after it were the model wavering."""
    shifts = []
    read = [standing for standing in series if not standing.is_partial]
    for number, standing in enumerate(read):
        if not number:
            shown = previous = standing
        old, new = (max(each.captures, key=reach.__getitem__) for each in (shown, standing))
        had, has = reach[old], reach[new]
        edit = None
        if has < had:
            may_narrow = area if had == Reach.PROTECTED and old.disclosures[label].regions is not None else None
            abroad = {each: _granted_outside(may_narrow, each, label) for each in standing.captures}
            weakest = min(_fate(label, old, each, reach, abroad[each]) for each in standing.captures)
            if weakest == Fate.HELD:
                previous = standing
                continue
            successor = standing.version_of(old, shown)
            if weakest > Fate.UNLIKELY and successor:
                left = _quote(new, label) if has else successor.quote(abroad[successor])
                has = Reach.OTHERS if left else has
                after_text = left or successor.nearest(label)
                edit = Edit(previous, standing, old, successor, _quote(old, label), after_text)
                edit.pointer = new_pointer(old, successor, area)
                edit.doubt = _doubt_of_loss(label, edit, weakest, is_left=bool(left))
        elif has > had:
            earlier = previous.version_of(new, standing)
            weakest = min(_fate(label, new, each, reach) for each in previous.captures)
            if weakest > Fate.UNLIKELY and earlier:
                doubt = doubt_about(earlier, new, is_loss=False) or _GAIN_DOUBTS.get(weakest)
                edit = Edit(previous, standing, earlier, new, earlier.nearest(label), _quote(new, label), doubt)
        elif has and new.is_state_notice and not old.is_state_notice:
            successor = standing.version_of(old, shown)
            if successor and _fate(label, old, successor, reach) > Fate.MAYBE_REWORDED:
                doubt = doubt_about(old, successor, is_loss=False)
                edit = Edit(previous, standing, old, new, _quote(old, label), _quote(new, label), doubt)
        if edit:
            shifts.append(Shift(had, has, edit))
        shown = previous = standing
    ends_in_loss = bool(shifts) and shifts[-1].has < shifts[-1].had
    mark_alternation([shift.edit for shift in shifts], ends_in_loss=ends_in_loss)
    return shifts


def _fate(label: str, having: Capture, other: Capture, reach: dict[Capture, Reach], abroad: Sequence[int] = ()) -> Fate:
    # Where a section for one place ends is often misread, so only a passage that says whom it is for is set aside.
    evidence = other.disclosures[label].evidence if reach[other] == Reach.OTHERS else ()
    granted_elsewhere = [at for at in evidence if _names_place(other, at) and not _was_there(label, having, other, at)]
    if len(granted_elsewhere) < len(evidence):
        return min(fate(label, having, other), Fate.MAYBE_REWORDED)
    return fate(label, having, other, besides=[*granted_elsewhere, *abroad])


def _granted_outside(area: str | None, capture: Capture, label: str) -> list[int]:
    """Passages that grant a right and name only other places. A model can miss them, as they are in other words."""
    if not area or not load_hints().of(label).topic:
        return []
    granting = (at for at in may_make(capture, label) if "right" in capture.text.lines[at])
    return [at for at in granting if names_only_others(capture, at, area)]


def _was_there(label: str, having: Capture, other: Capture, position: int) -> bool:
    """Whether the passage is a slight edit of one that granted the right, and itself names the same places."""
    passage = other.text.part([position])
    earlier = (having.text.part([at]) for at in having.disclosures[label].evidence)
    return any(each.likeness(passage) >= _SLIGHT_EDIT and _places(each) == _places(passage) for each in earlier)


def _places(passage: Text) -> set[str]:
    """Those of a text of one segment, whatever its heading says."""
    return {region for each in named_places(passage.segments) for region in each.regions}


def _names_place(capture: Capture, position: int) -> bool:
    return bool(named_places(capture.text.segments[max(position - _LEAD_IN, 0) : position + 1]))


def _doubt_of_loss(label: str, edit: Edit, weakest: Fate, *, is_left: bool) -> str | None:
    """`is_left` says that other people keep the right."""
    old, new = edit.old, edit.new
    doubt = doubt_about(edit.before.version_of(new, edit.after) or old, new, is_loss=True)
    if doubt:
        return doubt
    if not (edit.pointer or edit.after.pointer) and pointers_for(new, _whose(old, label)):
        return doubts.MAYBE_MOVED
    if weakest == Fate.MAYBE_REWORDED:
        return doubts.MAYBE_FOR_ALL if is_left else doubts.MAYBE_REWORDED
    return doubts.MAYBE_NEVER_MADE if weakest == Fate.MAYBE_NEVER_MADE else None


def _whose(capture: Capture, label: str) -> set[str]:
    """The regions that a disclosure is limited to, or else those that its passages or their headings name."""
    disclosure = capture.disclosures[label]
    named = named_places([capture.text.segments[at] for at in disclosure.evidence])
    return set(disclosure.regions or ()) or {region for each in named for region in each.regions}


def _quote(capture: Capture, label: str) -> str:
    evidence = capture.disclosures[label].evidence
    return capture.quote(on_topic(capture, label, evidence) or evidence)


def _kind(shift: Shift, mandate: Mandate) -> str | None:
    """What a shift is under one law. It may be nothing, as when the law takes a denial of part for enough."""
    had, has, edit = shift
    counts_others = mandate.rules.counts_any_region
    if had == has:
        return "moved" if mandate.area in (US, None) else None
    if max(had, has) == Reach.OTHERS and not counts_others:
        return None
    if has > had:
        was_met = edit.before.codes[mandate.number] <= WORST_DISCLOSED
        return None if was_met else "added"
    if has == Reach.NOBODY and edit.after.verdict(mandate) == "stated_none":
        return None
    to_state_notice = edit.after.pointer and mandate.area in (US, None) and had == Reach.PROTECTED
    # A gap that stands beside a pointer shows that the pointer is for the people of another state.
    is_for_others = (
        to_state_notice and not counts_others and edit.after.verdict(mandate) in ("not_found", "other_region")
    )
    if (to_state_notice or edit.pointer) and not is_for_others and mandate.label not in edit.new.dates:
        return "moved"
    if has == Reach.OTHERS:
        return "narrowed" if edit.after.is_for(mandate.area) else None
    return "removed"
