"""Reads the table in which a policy copies a statute's kinds of data, and marks each row Yes or No."""

import re
from collections.abc import Sequence

from smallprint.udfs.statements.statement import AFFIRMS, DENIES, Statement
from smallprint.udfs.text.segment import Segment

_KINDS_OF_DATA = "sensitive_data."
_NO = re.compile(r"(?i)(?:collected\W{1,3})?no\.?|not collected\.?")
_OTHER_COLUMN = re.compile("(?i)sold|sell|sale|shar|disclos")


def with_rows_marked_no(statements: Sequence[Statement], segments: Sequence[Segment]) -> list[Statement]:
    """Return the statements, with a kind of data denied where its passages run straight up to a bare "No".

    The stance models read a passage with what comes before it, and so take such a row for an admission.
    """
    named = {(each.topic, each.position) for each in statements if each.topic.startswith(_KINDS_OF_DATA)}
    denied = set()
    for topic, at in sorted(named, reverse=True):
        if at + 1 < len(segments) and (_is_no(segments[at + 1]) or (topic, at + 1) in denied):
            denied.add((topic, at))
    return [
        each._replace(stance=DENIES) if each.stance == AFFIRMS and (each.topic, each.position) in denied else each
        for each in statements
    ]


def _is_no(segment: Segment) -> bool:
    column = segment.context.rpartition(" > ")[2] if segment.kind == "cell" else ""
    return bool(_NO.fullmatch(segment.text)) and ("collect" in column.lower() or not _OTHER_COLUMN.search(column))
