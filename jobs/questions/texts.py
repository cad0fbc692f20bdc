"""Reads chosen texts of a lake, and lists the documents that are policies."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.language import readable_languages
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import DOCUMENTS, TEXTS
from smallprint.lake.selecting import having, strings
from smallprint.lake.texts import TextGroup
from smallprint.udfs.text.segment import Segment, as_segments

_READERS = 4


def policies(lake: Lake, columns: Sequence[str] = ("site", "captured_at", "source", "url", "doc_id")) -> pa.Table:
    """Return `text_id` and these columns of the documents that are `ok` and read in English, the latest first."""
    documents = lake.read(DOCUMENTS, ["text_id", "status", "language", *columns])
    documents = documents.filter(
        (pc.field("status") == "ok") & ~pc.field("language").isin(strings(readable_languages()))
    )
    return documents.drop_columns(["status", "language"]).sort_by(
        [("captured_at", "descending"), ("doc_id", "ascending")]
    )


def by_row_group(lake: Lake, text_ids: pa.Array) -> list[tuple[str, int, list[str]]]:
    """Return each file and row group of `segments` that holds some of the texts, with the ids of those."""
    places = having(lake.read(TEXTS, ["text_id", "file", "row_group"]), "text_id", text_ids)
    groups = places.group_by(["file", "row_group"], use_threads=False).aggregate([("text_id", "list")])
    return [(group["file"], group["row_group"], group["text_id_list"]) for group in groups.to_pylist()]


def read_texts(lake: Lake, text_ids: Collection[str]) -> dict[str, list[Segment]]:
    """Return the segments of each text, by its id."""

    def read(place: tuple[str, int, list[str]]) -> dict[str, list[Segment]]:
        group = TextGroup(lake.storage, *place[:2])
        return {text_id: as_segments(group.rows(text_id)) for text_id in place[2]}

    with ThreadPoolExecutor(_READERS) as pool:
        groups = pool.map(read, by_row_group(lake, strings(text_ids)))
        return {text_id: segments for texts in groups for text_id, segments in texts.items()}
