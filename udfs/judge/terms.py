"""A text's terms, as the table `terms` holds them."""

from collections.abc import Iterator, Mapping
from typing import Any

from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.terms import TermValue, evidence_of

TERM_COLUMNS = ("term", "value", "number", "score", "evidence", "quote")


def term_rows(text: Description, values: Mapping[str, TermValue]) -> Iterator[tuple[Any, ...]]:
    """Yield the `TERM_COLUMNS` of each term, or of each member of a set.

    `value` is a string. It is null for an empty set and for a number or text that is not given.
    """
    for term, (value, score, stated) in values.items():
        if not stated:
            yield term, "false" if value is False else value or None, None, score, (), None
        for member, statements in stated.items():
            number, best = value if type(value) is int else None, statements[0]
            yield term, member, number, best.score, evidence_of([statements]), text.segments[best.position].text
