"""Packs a table for the page: JSON by column, then Zstandard, then Base64. `script/data.js` unpacks it."""

import base64

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.report.redaction import redacted


def packed(rows: pa.Table) -> bytes:
    """Return a table packed for the page. All of a page's data passes here, so this is where it is redacted."""
    rows = redacted(rows)
    columns = {name: _column(rows[name].combine_chunks()) for name in rows.column_names}
    content = msgspec.json.encode({"length": len(rows), "columns": columns})
    return base64.b64encode(pa.compress(content, "zstd", asbytes=True))


def _column(values: pa.Array) -> object:
    """Return a column for JSON: integers as they are, lists as lengths and items, and all else as values and codes."""
    if pa.types.is_list(values.type):
        lengths = pc.list_value_length(values).fill_null(0)
        return {"lengths": _column(lengths), "items": _column(values.flatten())}
    if pa.types.is_integer(values.type) and not values.null_count:
        return values.to_numpy().tolist()
    coded = values.dictionary_encode(null_encoding="encode")
    distinct = coded.dictionary
    # Through NumPy, strings become Python's several times faster.
    listed = distinct.to_numpy(False).tolist() if pa.types.is_string(distinct.type) else distinct.to_pylist()
    return {"values": listed, "codes": _column(coded.indices)}


def lists_by(rows: pa.Table, keys: list[str], column: str) -> pa.Table:
    """Return a row for each combination of the keys, with the sorted list of its distinct values of `column`."""
    names = [*keys, column]
    distinct = rows.group_by(names).aggregate([]).sort_by([(name, "ascending") for name in names])
    grouped = distinct.group_by(keys, use_threads=False).aggregate([(column, "list")])
    return grouped.select([*keys, f"{column}_list"]).rename_columns(names).sort_by([(k, "ascending") for k in keys])
