"""Streams the rows of an SQLite database: the Princeton-Leuven corpus, or any table with a column of text."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from smallprint.conf.settings import Limits
from smallprint.udfs.clean.records.rows import IsHeader, NoTextColumn, PlacedRow
from smallprint.udfs.clean.sites import archived_on, original_url

_PRINCETON_TABLES = {"policy_snapshots", "policy_texts", "sites"}
_PRINCETON_SNAPSHOTS = """
    SELECT snapshot.*, domain AS site, categories, policy_text AS markdown FROM policy_snapshots AS snapshot
    LEFT JOIN sites ON sites.id = site_id LEFT JOIN policy_texts ON policy_texts.id = policy_text_id
"""


def sqlite_rows(file: IO[bytes], is_header: IsHeader, limits: Limits) -> Iterator[PlacedRow]:
    """Yield the rows of a database, which must be a named file on a disk."""
    with closing(sqlite3.connect(f"{Path(file.name).absolute().as_uri()}?mode=ro", uri=True)) as database:
        database.text_factory = lambda stored: stored.decode(errors="replace")
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        if _PRINCETON_TABLES.issubset(tables):
            for number, row in enumerate(_as_dicts(database.execute(_PRINCETON_SNAPSHOTS)), 1):
                # Only the snapshot's address has the day.
                snapshot = str(row["policy_snapshot_url"] or "")
                yield f"row {number}", row | {"url": original_url(snapshot), "date": archived_on(snapshot)}
            return
        cursors = {name: database.execute(f"SELECT * FROM {_quoted(name)}") for name in tables}
        with_text = [name for name in tables if is_header(_column_names(cursors[name]))]
        if tables and not with_text:
            raise NoTextColumn(column for cursor in cursors.values() for column in _column_names(cursor))
        for name in with_text:
            yield from ((f"table {name}, row {at}", row) for at, row in enumerate(_as_dicts(cursors[name]), 1))


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _column_names(cursor: sqlite3.Cursor) -> list[str]:
    return [column[0] for column in cursor.description]


def _as_dicts(cursor: sqlite3.Cursor) -> Iterator[dict[str, object]]:
    names = _column_names(cursor)
    return (dict(zip(names, values, strict=True)) for values in cursor)
