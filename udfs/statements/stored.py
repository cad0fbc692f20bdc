"""Describes a text from its rows in a lake."""

from collections.abc import Mapping, Sequence
from typing import Any

from smallprint.conf.label import Labels
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.reading import StatementReader, statements_of
from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.text.segment import Segment

Rows = Sequence[Mapping[str, Any]]


def stored_description(segments: Sequence[Segment], statements: Rows, disclosures: Rows, labels: Labels) -> Description:
    """Describe a text from its rows of `statements` and `disclosures`, without their keys.

    A lake of format 1 or 2 has only disclosures, until it is annotated again. They are read into statements here.
    """
    found = [Statement(**row) for row in statements]
    spoken = {each.topic for each in found}
    unread = [Disclosure(**row) for row in disclosures if row["label"] not in spoken]
    if found:
        found += [statement for each in unread for statement in statements_of(each)]
    else:
        found = StatementReader(labels, is_thorough=False).read(segments, unread)
    return Description(segments, found, labels)
