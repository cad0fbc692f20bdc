"""Takes local paths, passwords and tokens out of the lake's rows, before the report shows them."""

import json
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.udfs.text.redaction import public_source, public_text, public_url


def _public_group(value: str) -> str:
    """Redact a group that is an address. Any other stays whole, since "/News/Sports" may be a category, not a path."""
    return public_url(value) if "://" in value else value


def _public_groups(groups: str) -> str:
    """Redact each value in the JSON of a standing's groups."""
    return json.dumps({dimension: _public_group(value) for dimension, value in json.loads(groups).items()})


_BY_COLUMN: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("source", "member"), public_source),
    **dict.fromkeys(("url", "page"), public_url),
    **dict.fromkeys(("reason", "partial", "detail"), public_text),
    "groups": _public_groups,
    "value": _public_group,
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
