"""Reads whole texts back from `segments`."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.lake.files import read_row_group
from smallprint.lake.storage import Storage

SegmentRow = tuple[str, str, str, int]
_COLUMNS = ["text_id", "text", "context", "kind", "block"]


def read_texts(
    storage: Storage, file: str, row_group: int, text_ids: Collection[str]
) -> Iterator[tuple[str, list[SegmentRow]]]:
    """Each text's segments, in order, as text, context, kind and block."""
    return texts_in(read_text_group(storage, file, row_group), text_ids)


def read_text_group(storage: Storage, file: str, row_group: int) -> pa.Table:
    return read_row_group(storage, file, row_group, _COLUMNS)


def texts_in(group: pa.Table, text_ids: Collection[str]) -> Iterator[tuple[str, list[SegmentRow]]]:
    rows = group.filter(pc.is_in(group["text_id"], pa.array(text_ids, pa.string())))
    for text_id, segments in groupby(zip(*rows.to_pydict().values(), strict=True), itemgetter(0)):
        yield text_id, [segment[1:] for segment in segments]
