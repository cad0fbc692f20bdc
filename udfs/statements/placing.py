"""Gives each statement its evidence, the people whom it is for, and its value."""

from collections.abc import Sequence

from smallprint.conf.region import reaches
from smallprint.conf.topic import POINTER
from smallprint.udfs.statements.places import named_places
from smallprint.udfs.statements.scope import Limit, scope_at, scope_reader
from smallprint.udfs.statements.statement import AFFIRMS, MENTIONS, REFUSES, SILENT, Statement
from smallprint.udfs.statements.values import value_of
from smallprint.udfs.text.lead_ins import lead_ins
from smallprint.udfs.text.segment import Segment


def placed(texts: Sequence[Sequence[Segment]], statements: Sequence[Sequence[Statement]]) -> list[list[Statement]]:
    """Return each text's statements with their evidence, scope and value. What a refusal answers is no grant."""
    lasts = [max((each.position for each in own if each.stance != SILENT), default=-1) for own in statements]
    return list(map(_placed, texts, statements, scope_reader().limits(texts, lasts)))


def _placed(segments: Sequence[Segment], statements: Sequence[Statement], limits: Sequence[Limit]) -> list[Statement]:
    leading = lead_ins(segments)
    scopes = {position: scope_at(limits, position) for position in {each.position for each in statements}}
    refused = {
        (each.topic, _answered(segments, leading, each.position)) for each in statements if each.stance == REFUSES
    }
    found = []
    for each in statements:
        topic, stance, score, position, _, _, _, value = each
        if stance != SILENT:
            (included, excluded), lead_in = scopes[position], leading[position]
            if stance == AFFIRMS and (topic, position) in refused:
                stance = MENTIONS
            if topic == POINTER:  # "See our California notice" is for Californians, whoever is addressed.
                included = _states_named(segments[position]) or included
            evidence = (position,) if lead_in is None else (lead_in, position)
            value = value or value_of(topic, segments[position].text)
            each = Statement(topic, stance, score, position, evidence, included, excluded, value)
        found.append(each)
    return found


def _answered(segments: Sequence[Segment], leading: Sequence[int | None], position: int) -> int | None:
    """Return the segment that a passage answers: its lead-in, or for a cell the one before it in its row."""
    is_in_row = position and segments[position - 1].text in segments[position].context.split(" > ")
    return position - 1 if is_in_row else leading[position]


def _states_named(segment: Segment) -> tuple[str, ...]:
    named = {region for place in named_places([segment]) for region in place.regions}
    return tuple(sorted(region for region in named if reaches([region], "us")))
