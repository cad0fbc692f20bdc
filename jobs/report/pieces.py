"""Cuts the lake's large tables into pieces that the page loads on demand.

Rows stay in the lake's order, so nothing is sorted or held in memory. A piece is named after the lake's file, which
never changes, so a later report writes only the pieces of new files.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from smallprint.conf.settings import fingerprint
from smallprint.jobs.report.columns import lists_by
from smallprint.jobs.report.parts import Parts
from smallprint.lake.files import read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import PUBLIC
from smallprint.lake.selecting import having, looked_up

_FORMAT = 1
"""Raise it when `columns.packed` changes."""


@dataclass(frozen=True)
class PieceLayout:
    """How one table is cut into pieces: the column that rows are looked up by, and the columns that are shown."""

    table: str
    key: str
    columns: tuple[str, ...]
    rows: int
    """In a piece."""


_PARAMETERS = ("sender", "receiver", "subject", "attribute", "transmission_principle")
_OF_SHARING = ("action", "categories", "receiver_kinds")
OF_DOCUMENTS = (
    PieceLayout("segments", "text_id", ("text", "kind", "block"), 10_000),
    PieceLayout(
        "findings", "doc_id", ("law", "mandate", "verdict", "evidence", "nearest", "reason", "granted_to"), 20_000
    ),
    PieceLayout("sharing", "text_id", ("category", "receiver_kind", "purpose", "stance", "evidence"), 20_000),
    PieceLayout("contradictions", "text_id", ("denial", "admission", "act", "about"), 20_000),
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
        for name, piece in zip(names, _rebatched(groups, cut.rows), strict=True):
            rows = piece if only is None else having(piece, cut.key, only)
            if len(rows) and name in missing:
                parts.add(name, rows)
            yield name, rows[cut.key].unique()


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
