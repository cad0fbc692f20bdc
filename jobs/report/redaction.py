"""Takes local paths, passwords and tokens out of the lake's rows, before the report shows them."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.udfs.text.redaction import public_source, public_text, public_url

_BY_COLUMN = {
    **dict.fromkeys(("source", "member"), public_source),
    **dict.fromkeys(("url", "page"), public_url),
    **dict.fromkeys(("reason", "partial", "groups", "value"), public_text),
}


def redacted(rows: pa.Table) -> pa.Table:
    """Return rows of any table with the columns that may hold a path or an address made fit to publish."""
    for place, name in enumerate(rows.column_names):
        if name in _BY_COLUMN and pa.types.is_string(rows[name].type):
            rows = rows.set_column(place, name, _mapped(rows[name], _BY_COLUMN[name]))
    return rows


def _mapped(column: pa.ChunkedArray, change: Callable[[str], str]) -> pa.ChunkedArray:
    """Apply `change` to a column of strings, once for each distinct value."""
    distinct = column.unique().drop_null()
    return pa.array(map(change, distinct.to_pylist()), pa.string()).take(pc.index_in(column, distinct))
