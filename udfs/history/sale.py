"""Changes in what a site says about selling personal information, or sharing it for targeted advertising."""

from collections.abc import Iterator, Sequence

from smallprint.conf.history import BETTER, WORSE, load_hints
from smallprint.conf.topic import SELLS
from smallprint.udfs.history import doubts
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.mandates import US, Mandates
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.history.steps import FIRM, KEPT, UNNOTICED, Answer, Step, steps_of
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, DENIES_IN_PART, MENTIONS

_YES, _NO, _IN_PART = "yes", "no", "in part"
_PLAIN = ("sells_for_money", "shares_for_ads")
"""The two things that an admission of selling can mean."""


def sale_changes(series: Sequence[Standing], mandates: Mandates) -> Iterator[Change]:
    for change in filter(None, map(_change, steps_of(series, _answer, _is_borne_out))):
        yield from change.under_each_law(mandates, load_hints().sale_labels)


def _answer(standing: Standing) -> Answer:
    seller = standing.seller
    if seller.sells != "unclear":
        return Answer.given(seller.sells, seller, seller.said(SELLS, AFFIRMS if seller.sells == _YES else DENIES))
    for capture in standing.captures:
        if limited := capture.said(SELLS, DENIES_IN_PART):
            return Answer.given(_IN_PART, capture, limited)
    mentions = (each for capture in standing.captures for each in capture.said(SELLS, MENTIONS))
    return Answer.silent(standing, [UNNOTICED, *(1 - each.score for each in mentions)])


def _is_borne_out(step: Step) -> bool:
    """An admission must be new, though the denial may stay beside it. Anything else must have gone."""
    return step.came.likeness != KEPT if step.has.value == _YES else step.went.likeness != KEPT


def _change(step: Step) -> Change | None:
    had, has = step.had.value, step.has.value
    if has == _YES:
        return _began(step) if had == _NO or not step.before.pointer else None
    if had == _YES and has == _NO and step.came.likeness != KEPT:
        summary = "Admitted selling or sharing for advertising, and now denies selling"
        return Change.of(step, SELLS, "stopped_selling", BETTER, summary)
    if had != _NO:
        return None
    if has == _IN_PART and step.came.likeness != KEPT:
        summary = "Denied selling personal information outright, and now denies it only in part"
        return Change.of(step, SELLS, "weakened_denial", WORSE, summary)
    change = Change.of(
        step, SELLS, "dropped_denial", WORSE, "No longer says that it does not sell personal information"
    )
    if doubts.points_anew(step.old, step.new, US):
        change.doubt = change.doubt or doubts.MAYBE_MOVED
    return change


def _began(step: Step) -> Change:
    still_denies = any(each.score >= FIRM for capture in step.after.captures for each in capture.said(SELLS, DENIES))
    if still_denies:
        summary = "Now admits selling or sharing for advertising, beside its denial of selling"
    elif step.had.value == _NO:
        summary = "Denied selling personal information, and now admits selling or sharing it for ads"
    else:
        summary = "Now admits selling personal information or sharing it for advertising"
    change = Change.of(step, SELLS, "began_selling", WORSE, summary)
    # Beside a denial that stands, "to the extent that this is a sale" admits nothing.
    is_plain = any(
        each.score >= FIRM and each.position in change.came
        for topic in _PLAIN
        for each in step.new.said(topic, AFFIRMS)
    )
    if still_denies and not is_plain:
        change.doubt = change.doubt or doubts.MAYBE_NOT_MADE
    if any(
        each.score >= FIRM
        for capture in step.before.captures
        for topic in _PLAIN
        for each in capture.said(topic, AFFIRMS)
    ):
        change.doubt = change.doubt or doubts.MAYBE_SAID_BEFORE
    return change
