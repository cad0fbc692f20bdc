"""Gives the rows of a table that is keyed by text what a reader needs: the site, the date and the words."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.lake.files import read_row_group
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import DOCUMENTS, TEXTS
from smallprint.lake.selecting import having, strings
from smallprint.udfs.clean.sites import known_as

_OF_DOCUMENT = ["site", "captured_at", "doc_id"]
_OF_SEGMENT = ["text_id", "position", "text"]
_BETWEEN_PASSAGES = " … "


def is_keyed_by_text(schema: pa.Schema) -> bool:
    return "text_id" in schema.names and "doc_id" not in schema.names


class Context:
    """Turns rows about texts into rows about documents. A text that several documents share is repeated for each."""

    def __init__(self, lake: Lake) -> None:
        self._lake = lake

    def __call__(self, rows: pa.Table) -> pa.Table:
        """Return the rows in their order, with `quote` if they cite any, and `site`, `captured_at` and `doc_id`."""
        if (positions := _cited(rows)) is not None:
            rows = rows.append_column("quote", self._quotes(rows["text_id"], positions))
        numbered = pa.table({"text_id": rows["text_id"], "row": np.arange(len(rows))})
        pairs = numbered.join(having(self._documents, "text_id", strings(rows["text_id"])), "text_id")
        pairs = pairs.sort_by([(name, "ascending") for name in ("row", *_OF_DOCUMENT)])
        rows = rows.take(pairs["row"])
        for name in _OF_DOCUMENT:
            rows = rows.append_column(name, pairs[name])
        return rows

    @cached_property
    def _documents(self) -> pa.Table:
        documents, aliases = self._lake.read(DOCUMENTS, ["text_id", *_OF_DOCUMENT]), self._lake.manifest.history.aliases
        given = strings(documents["site"])
        known = pa.array([known_as(site, aliases) for site in given.to_pylist()], pa.string())
        return documents.drop_columns("site").append_column("site", known.take(pc.index_in(documents["site"], given)))

    @cached_property
    def _places(self) -> pa.Table:
        return self._lake.read(TEXTS, ["text_id", "file", "row_group"])

    def _quotes(self, text_ids: pa.ChunkedArray, positions: pa.ListArray) -> pa.Array:
        """Return each row's passages as one string, or null for a row that cites none."""
        texts = strings(text_ids)

        def keys(ids: pa.ChunkedArray, places: pa.Array) -> pa.ChunkedArray:
            return pc.add(pc.shift_left(pc.index_in(ids, texts).cast(pa.int64()), 32), places)

        wanted = keys(text_ids.take(positions.value_parent_indices()), positions.flatten())
        found = [pa.table({"key": pa.array([], pa.int64()), "text": pa.array([], pa.string())})]
        for group in having(self._places, "text_id", texts).group_by(["file", "row_group"]).aggregate([]).to_pylist():
            read = read_row_group(self._lake.storage, group["file"], group["row_group"], _OF_SEGMENT)
            keyed = pa.table({"key": keys(read["text_id"], read["position"]), "text": read["text"]})
            found.append(having(keyed, "key", wanted))
        segments = pa.concat_tables(found)
        passages = segments["text"].take(pc.index_in(wanted, segments["key"])).combine_chunks()
        lengths = pc.list_value_length(positions).fill_null(0).to_numpy()
        listed = pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), passages, mask=pa.array(lengths == 0))
        return pc.binary_join(listed, _BETWEEN_PASSAGES)


def _cited(rows: pa.Table) -> pa.ListArray | None:
    """Return the positions of the passages that each row rests on, or None if the table cites none."""
    if "evidence" in rows.column_names:
        return rows["evidence"].combine_chunks()
    columns = [rows[name].to_numpy() for name in ("position", "denial", "admission") if name in rows.column_names]
    if not columns or "text" in rows.column_names:
        return None
    return pa.ListArray.from_arrays(np.arange(len(rows) + 1) * len(columns), np.column_stack(columns).ravel())
