"""Changes in who a site says gets which data, in the categories that it names, and in whether it contradicts itself."""

from collections.abc import Iterator, Sequence

from smallprint.conf.history import BETTER, NEUTRAL, WORSE, load_hints
from smallprint.udfs.annotate.sharing.aspects import SPECIFIC
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.doubts import MAYBE_REWORDED, MAYBE_SAID_BEFORE
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.history.steps import FIRM, KEPT, REWORDED, Items, Step, listed_steps
from smallprint.udfs.statements.statement import AFFIRMS, CATEGORY, Statement

_OUTSIDERS = ("advertisers", "analytics", "business_partners", "data_brokers", "social_networks")
"""What goes to processors, affiliates or the law is spelt out anew with every rewording."""
_FEWEST_NAMES = 3
"""One or two names of categories come and go with any rewording."""


def sharing_changes(series: Sequence[Standing], mandates: Mandates) -> Iterator[Change]:
    hints = load_hints()
    for names, step in listed_steps(series, _categories, _is_loss, is_name=True):
        if len(names) >= _FEWEST_NAMES:
            summary = f"No longer names these categories ({', '.join(names).replace('_', ' ')})"
            change = Change.of(step, "categories", "stopped_naming", WORSE, summary)
            yield from change.under_each_law(mandates, hints.collection_labels)
    # A text that was not read for flows says nothing either way.
    read = [each for each in series if all(capture.sharing is not None for capture in each.captures)]
    for change in _changes_of_flows(read) if len(read) > 1 else ():
        yield from change.under_each_law(mandates, hints.sharing_labels)


def _changes_of_flows(series: Sequence[Standing]) -> Iterator[Change]:
    for names, step in listed_steps(series, _shared, _is_new_sharing):
        cited, other = (step.has, step.before) if step.has.statements else (step.had, step.after)
        receivers = {row.receiver_kind for capture in other.captures for row in capture.sharing or ()}
        if receivers.intersection(each.topic for each in cited.statements):
            step.doubt = step.doubt or (MAYBE_SAID_BEFORE if step.has.statements else MAYBE_REWORDED)
        if step.has.statements:
            yield Change.of(step, "sharing", "began_sharing", WORSE, f"Now says that it shares {'; '.join(names)}")
        else:
            summary = f"No longer says that it shares {'; '.join(names)}"
            yield Change.of(step, "sharing", "stopped_sharing", NEUTRAL, summary)
    for names, step in listed_steps(series, _companies, _is_new_name, is_name=True):
        if step.has.statements:
            yield Change.of(step, "third_parties", "new_third_party", WORSE, f"Now names {', '.join(names)}")
        else:
            yield Change.of(
                step, "third_parties", "dropped_third_party", NEUTRAL, f"No longer names {', '.join(names)}"
            )
    for _, step in listed_steps(series, _contradiction, _is_new_contradiction):
        if step.has.statements:
            yield Change.of(step, "contradictions", "began_contradicting", WORSE, "Now denies what it admits elsewhere")
        else:
            summary = "No longer denies what it admits elsewhere"
            yield Change.of(step, "contradictions", "stopped_contradicting", BETTER, summary)


def _sides(step: Step) -> tuple[Statement, int, Standing]:
    """Return an item's statement, its likeness in the standing that lacks the item, and that standing."""
    if step.has.statements:
        return step.has.statements[0], step.came.likeness, step.before
    return step.had.statements[0], step.went.likeness, step.after


def _is_loss(step: Step) -> bool:
    return bool(step.had.statements) and _same_pointer(step)


def _same_pointer(step: Step) -> bool:
    """What a policy leaves to a state notice is neither begun nor ended."""
    return bool(step.before.pointer) == bool(step.after.pointer)


def _categories(capture: Capture) -> Items:
    return {each.value: [each] for each in capture.said(CATEGORY) if each.value}


def _shared(capture: Capture) -> Items:
    rows = sorted(capture.sharing or (), key=lambda row: row.score)
    return {
        f"{row.category} with {row.receiver_kind}".replace("_", " "): [
            Statement(row.receiver_kind, AFFIRMS, row.score, row.evidence[-1], row.evidence)
        ]
        for row in rows
        if row.category in SPECIFIC and row.receiver_kind in _OUTSIDERS
    }


def _is_new_sharing(step: Step) -> bool:
    """A pair that is put together from several passages comes and goes with any of them.

    So its passage must have no like in the other text, which must not share the data with that receiver in other words.
    """
    statement, likeness, other = _sides(step)
    rows = [row for capture in other.captures for row in capture.sharing or ()]
    may_say = any(row.receiver_kind == statement.topic and row.category not in SPECIFIC for row in rows)
    return likeness < REWORDED and statement.score >= FIRM and not may_say and _same_pointer(step)


def _companies(capture: Capture) -> Items:
    companies: dict[str, list[Statement]] = {}
    for party in sorted(capture.third_parties, key=lambda each: -each.score):
        named = Statement(party.company, AFFIRMS, party.score, party.evidence[-1], party.evidence, value=party.name)
        companies.setdefault(party.company, [named])
    return companies


def _is_new_name(step: Step) -> bool:
    """A name that the other text has too, in whatever role, neither came nor went."""
    statement, _, other = _sides(step)
    names = {statement.topic.lower(), (statement.value or statement.topic).lower()}
    return not any(name in capture.text.lower for name in names for capture in other.captures)


def _contradiction(capture: Capture) -> Items:
    found = sorted(capture.contradictions, key=lambda each: -each.score)[:1]
    cited = [Statement(each.act, AFFIRMS, each.score, each.admission, [each.denial, each.admission]) for each in found]
    return {"contradiction": cited} if cited else {}


def _is_new_contradiction(step: Step) -> bool:
    return _sides(step)[1] != KEPT
