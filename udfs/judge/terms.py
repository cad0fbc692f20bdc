"""A text's terms, as the table `terms` holds them."""

from collections.abc import Iterator, Mapping
from typing import Any

from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.terms import TermValue


def term_rows(text: Description, values: Mapping[str, TermValue]) -> Iterator[dict[str, Any]]:
    """Yield a row for each term, or for each member of a set.

    `value` is a string. It is null for an empty set and for a number or text that is not given.
    """
    for term, found in values.items():
        if not found.stated:
            value = "false" if found.value is False else found.value or None
            yield {"term": term, "value": value, "score": found.score, "evidence": []}
        for value, statements in found.stated.items():
            evidence = found._replace(stated={value: statements}).evidence
            yield {
                "term": term,
                "value": value,
                "number": found.value if type(found.value) is int else None,
                "score": statements[0].score,
                "evidence": evidence,
                "quote": text.segments[evidence[0]].text,
            }
