"""Findings of many documents as one Arrow table. Under every law a document has 400, too many to build row by row."""

from itertools import chain
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.runtime.frames import Row
from smallprint.lake.schemas import FINDINGS
from smallprint.udfs.judge.findings import shared_columns
from smallprint.udfs.judge.verdicts import Finding
from smallprint.udfs.statements.description import Description

_OF_A_FINDING = ("law", "mandate", "verdict", "score", "evidence", "nearest", "granted_to", "reason")
_FULL = 10_000


class FindingBlock:
    """Collects the findings of documents, and builds their table column by column."""

    def __init__(self) -> None:
        self._documents: list[Row] = []
        self._counts: list[int] = []
        self._findings: list[Finding] = []
        self._quotes: list[str | None] = []

    @property
    def is_full(self) -> bool:
        return len(self._findings) >= _FULL

    def add(self, key: Row, findings: dict[str, list[Finding]], text: Description | None) -> None:
        """Add one document's findings, given by law. `key` has the columns that name the document."""
        flat = list(chain.from_iterable(findings.values()))
        segments = text.segments if text else ()
        self._documents.append(key | shared_columns(text, key["captured_at"]))
        self._counts.append(len(flat))
        self._findings += flat
        self._quotes += [segments[finding.evidence[0]].text if finding.evidence else None for finding in flat]

    def table(self) -> pa.Table:
        """Return all that was added, as rows of `findings`."""
        shared = FINDINGS.of(self._documents).take(np.repeat(np.arange(len(self._counts)), self._counts))
        columns = {
            name: pa.array(list(map(attrgetter(name), self._findings)), FINDINGS.schema.field(name).type)
            for name in _OF_A_FINDING
        }
        columns["quote"] = pa.array(self._quotes, pa.string())
        columns["reason"] = pc.coalesce(columns["reason"], shared["reason"])
        return pa.table([columns.get(name, shared[name]) for name in shared.column_names], schema=FINDINGS.schema)
