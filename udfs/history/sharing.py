"""Changes in who a site says gets which data, and in whether it contradicts itself."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from smallprint.conf.history import load_hints
from smallprint.conf.lexicon import load_terms
from smallprint.udfs.annotate.glossary import any_term
from smallprint.udfs.annotate.sharing.said import SPECIFIC
from smallprint.udfs.annotate.sharing.table import Shared
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change, Edit
from smallprint.udfs.history.doubts import doubt_about, mark_alternation
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.standings import Standing

_OUTSIDERS = ("advertisers", "analytics", "business_partners", "data_brokers", "social_networks")
"""What goes to processors, affiliates or the law is spelt out anew with every rewording."""
_LEAST_SCORE = 0.8
_STILL_THERE = 0.5
_NEAR = 1
_Found = tuple[str, str, Edit]
"""A change's kind, its summary and its edit."""


def sharing_changes(series: Sequence[Standing], mandates: Mandates) -> Iterator[Change]:
    found: list[_Found] = []
    for before, after in pairwise(standing for standing in series if not standing.is_partial):
        for old in before.captures:
            new = after.version_of(old, before)
            # A text that was not read for flows says nothing either way.
            if new and new.text_id != old.text_id and old.sharing is not None and new.sharing is not None:
                found += _between(before, after, old, new)
    for one, other in pairwise(found):
        if one[0] != other[0] and one[2].new is other[2].old:
            mark_alternation([one[2], other[2]], ends_in_loss=False)
    for mandate in mandates.first_of(load_hints().sharing_labels) if found else ():
        yield from (Change(mandate, *each) for each in found)


def _between(before: Standing, after: Standing, old: Capture, new: Capture) -> Iterator[_Found]:
    def edit(gone: Sequence[int], come: Sequence[int]) -> Edit:
        doubt = doubt_about(old, new, is_loss=bool(gone))
        return Edit(before, after, old, new, old.quote(gone) or None, new.quote(come) or None, doubt)

    # What a policy leaves to a state notice is neither begun nor ended.
    if bool(before.pointer) == bool(after.pointer):
        pairs, evidence = _only_in(new, before)
        if pairs:
            yield "began_sharing", f"Now says that it shares {pairs}", edit((), evidence)
        pairs, evidence = _only_in(old, after)
        if pairs:
            yield "stopped_sharing", f"No longer says that it shares {pairs}", edit(evidence, ())
    if evidence := _contradiction_only_in(new, before):
        yield "began_contradicting", "Now denies what it admits elsewhere", edit((), evidence)
    if evidence := _contradiction_only_in(old, after):
        yield "stopped_contradicting", "No longer denies what it admits elsewhere", edit(evidence, ())


def _only_in(capture: Capture, other: Standing) -> tuple[str, list[int]]:
    """In words, the data and receivers that only this capture has, in passages that only it has."""
    known = {(row.category, row.receiver_kind) for each in other.captures for row in each.sharing or ()}
    categories: dict[str, set[str]] = defaultdict(set)
    evidence = []
    for row in sorted(capture.sharing or ()):
        is_firm = row.stance == "affirmed" and row.score >= _LEAST_SCORE
        matters = row.category in SPECIFIC and row.receiver_kind in _OUTSIDERS
        if is_firm and matters and (row.category, row.receiver_kind) not in known:
            naming = [at for at in row.evidence if _pattern(row.category).search(capture.text.lines[at])]
            fresh = _not_in(other, capture, naming)
            is_named = any(_pattern(row.receiver_kind).search(capture.text.lines[at]) for at in row.evidence)
            if fresh and is_named and not any(_may_say(each, row) for each in other.captures):
                categories[row.receiver_kind].add(row.category)
                evidence += [fresh[0], row.evidence[0]]
    listed = "; ".join(f"{', '.join(sorted(names))} with {kind}" for kind, names in sorted(categories.items()))
    return listed.replace("_", " "), list(dict.fromkeys(evidence))


def _may_say(capture: Capture, row: Shared) -> bool:
    """It names the data and the receiver close together, so the model may just have missed the pair there."""
    lines = capture.text.lines
    return any(
        _pattern(row.receiver_kind).search(" ".join(lines[max(at - _NEAR, 0) : at + _NEAR + 1]))
        for at, line in enumerate(lines)
        if _pattern(row.category).search(line)
    )


@cache
def _pattern(name: str) -> re.Pattern[str]:
    """Of a category or a kind of receiver."""
    terms = load_terms()
    if name in terms.categories:
        return any_term(terms.categories[name].names + terms.categories[name].examples)
    return any_term(terms.receivers[name] + terms.companies.get(name, []))


def _contradiction_only_in(capture: Capture, other: Standing) -> list[int]:
    if any(each.contradictions for each in other.captures):
        return []
    pairs = ([each.denial, each.admission] for each in sorted(capture.contradictions))
    return next((pair for pair in pairs if _not_in(other, capture, pair)), [])


def _not_in(standing: Standing, capture: Capture, positions: Sequence[int]) -> list[int]:
    """The model may read the same words differently beside other ones, and that is no change."""
    lines = capture.text.lines
    return [at for at in positions if all(each.text.share_of(lines[at]) < _STILL_THERE for each in standing.captures)]
