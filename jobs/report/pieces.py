"""Cuts the lake's large tables into pieces that the page loads on demand.

Rows stay in the lake's order, so nothing is sorted or held in memory. A piece is named after the lake's file, which
never changes, so a later report writes only the pieces of new files.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.settings import fingerprint
from smallprint.jobs.report.columns import lists_by
from smallprint.jobs.report.parts import Parts
from smallprint.lake.files import read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import PUBLIC
from smallprint.lake.selecting import having, looked_up
from smallprint.udfs.text.lead_ins import lead_in_distances

_FORMAT = 1
"""Raise it when `columns.packed` or `lead_in_distances` changes."""


@dataclass(frozen=True)
class PieceLayout:
    """How one table is cut into pieces: the column that rows are looked up by, and the columns that are shown."""

    table: str
    key: str
    columns: tuple[str, ...]
    rows: int
    """In a piece."""
    key_of_document: str | None = None
    """The column of `documents` that holds the key, if it has another name there."""


_PARAMETERS = ("sender", "receiver", "subject", "attribute", "transmission_principle")
_OF_SHARING = ("action", "categories", "receiver_kinds")
_OF_EDITS = (
    *("revision", "before", "after", "rank", "kind", "weight", "doubt"),
    *("before_positions", "after_positions", "before_doc_id"),
)
OF_DOCUMENTS = (
    PieceLayout("segments", "text_id", ("text", "context", "kind", "block"), 10_000),
    PieceLayout(
        "findings", "doc_id", ("law", "mandate", "verdict", "evidence", "nearest", "reason", "granted_to"), 20_000
    ),
    PieceLayout("sharing", "text_id", ("category", "receiver_kind", "purpose", "stance", "evidence"), 20_000),
    PieceLayout("contradictions", "text_id", ("denial", "admission", "act", "about"), 20_000),
    PieceLayout("third_parties", "text_id", ("name", "company", "kind", "evidence"), 20_000),
    PieceLayout("terms", "doc_id", ("term", "value", "evidence"), 50_000),
    PieceLayout("concerns", "doc_id", ("law", "concern", "title", "citation", "evidence", "unfair_if"), 20_000),
    PieceLayout("edits", "after_doc_id", _OF_EDITS, 20_000, "doc_id"),
    PieceLayout("practices", "text_id", ("position", "label"), 50_000),
    PieceLayout("flows", "text_id", ("position", "verb", "negated", "tangled", *_PARAMETERS, *_OF_SHARING), 10_000),
)
"""All that the page shows of one document."""


def _write_pieces(
    lake: Lake, parts: Parts, cut: PieceLayout, only: pa.ChunkedArray | None
) -> Iterator[tuple[str, pa.Array]]:
    """Add a table's missing pieces to `parts`, and yield each piece's name and keys.

    `only` limits rows to some keys.
    """
    for file in lake.files(PUBLIC[cut.table]):
        stem = f"{cut.table}-{fingerprint(_FORMAT, cut, file.name, length=12)}"
        # Padded, so that the pieces of a text sort in its order.
        names = [f"{stem}-{start:010}" for start in range(0, file.rows, cut.rows)]
        missing = {name for name in names if not parts.keep(name)}
        groups = read_row_groups(lake.storage, [file], [cut.key, *cut.columns] if missing else [cut.key])
        if missing and cut.table == "segments":
            groups = (_with_lead_ins(rows, only) for rows in groups)
        for name, piece in zip(names, _rebatched(groups, cut.rows), strict=True):
            rows = piece if only is None else having(piece, cut.key, only)
            if len(rows) and name in missing:
                parts.add(name, rows)
            yield name, rows[cut.key].unique()


def _with_lead_ins(rows: pa.Table, only: pa.ChunkedArray | None) -> pa.Table:
    """Add to the segments of whole texts the column `lead_in`: how many places earlier each one's lead-in is, or 0.

    `only` limits that work to some texts.
    """
    distances, start = np.zeros(len(rows), np.int32), 0
    wanted = None if only is None else set(only.to_pylist())
    for text_id, end in zip(*(each.to_pylist() for each in _runs(rows["text_id"])), strict=True):
        if wanted is None or text_id in wanted:
            text = rows.slice(start, end - start)
            texts, kinds, blocks = (text[name].to_pylist() for name in ("text", "kind", "block"))
            distances[start:end] = list(lead_in_distances(zip(texts, repeat(None), kinds, blocks)))
        start = end
    return rows.append_column("lead_in", [distances])


def _runs(column: pa.ChunkedArray) -> tuple[pa.Array, pa.Array]:
    """Return the value of each run of equal values, and where it ends."""
    runs = pc.run_end_encode(column.combine_chunks())
    return runs.values, runs.run_ends


def _rebatched(groups: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    """Yield the rows of the groups again in tables of `size` rows, and then any rest."""
    rest = None
    for group in groups:
        rest = group if rest is None else pa.concat_tables([rest, group])
        while len(rest) >= size:
            yield rest.slice(0, size)
            rest = rest.slice(size)
    if rest is not None and len(rest):
        yield rest


def pieces_of(
    lake: Lake, parts: Parts, cut: PieceLayout, keys: pa.ChunkedArray, *, only_these: bool
) -> pa.ChunkedArray:
    """Write a table's pieces, and return for each key the names of those that hold its rows."""
    places = [pa.schema({"key": pa.string(), "piece": pa.string()}).empty_table()]
    for name, held in _write_pieces(lake, parts, cut, keys if only_these else None):
        places.append(pa.table({"key": held, "piece": pa.repeat(name, len(held))}))
    return looked_up(keys, lists_by(pa.concat_tables(places), ["key"], "piece"), "key", "piece")
