"""Reads whole texts back from `segments`."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.lake.files import read_row_group
from smallprint.lake.selecting import having
from smallprint.lake.storage import Storage

SegmentRow = tuple[str, str, str, int]


class TextGroup:
    """The texts of one row group. Each becomes Python objects only when it is asked for."""

    def __init__(self, storage: Storage, file: str, row_group: int, only: pa.Array | None = None) -> None:
        """`only` has the ids of the texts to keep. Default: all."""
        rows = read_row_group(storage, file, row_group, ["text_id", "text", "context", "kind", "block"])
        rows = rows if only is None else having(rows, "text_id", only)
        runs = pc.run_end_encode(rows["text_id"].combine_chunks())
        ends = runs.run_ends.to_pylist()
        self._places = dict(zip(runs.values.to_pylist(), map(slice, [0, *ends], ends), strict=True))
        self._columns = rows.columns[1:]
        self.language = file.partition("/language=")[2].partition("/")[0]
        """The code of the texts' language, or `other` for one that is not read."""

    def batches(self, text_ids: Iterable[str], segments: int) -> Iterator[list[str]]:
        """Yield the ids in order, in lists that each end with the text that brings them to so many segments."""
        batch, count = [], 0
        for text_id in text_ids:
            batch.append(text_id)
            count += self._places[text_id].stop - self._places[text_id].start
            if count >= segments:
                yield batch
                batch, count = [], 0
        if batch:
            yield batch

    def rows(self, text_id: str) -> Iterator[SegmentRow]:
        """Return a text's segments in order, each as its text, context, kind and block."""
        return zip(*(column[self._places[text_id]].to_numpy().tolist() for column in self._columns), strict=True)
