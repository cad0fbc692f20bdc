"""Keeps in `segments` each text that a document has, once, and no other."""

from collections.abc import Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.language import ENGLISH, readable_languages
from smallprint.jobs.runtime.edits import Edits
from smallprint.jobs.runtime.engines import are_quick
from smallprint.jobs.runtime.progress import progress
from smallprint.lake.files import TARGET_BYTES, DataFile, TableWriter, gathered, in_groups, read_row_groups
from smallprint.lake.schemas import (
    CACHES,
    CLEANED_DOCUMENTS,
    CLEANED_SEGMENTS,
    CLEANED_TEXTS,
    OF_TEXTS,
    SEGMENTS,
    TEXTS,
)
from smallprint.lake.selecting import having, lacking, looked_up, rows_having, strings
from smallprint.lake.storage import Storage

_PLACE = ["text_id", "file", "row_group"]
Copy = tuple[DataFile, pa.Array]
"""A file of segments, and the texts to take from it."""


def keep_texts(edits: Edits, wanted: pa.Array) -> None:
    """Make `segments` hold the wanted texts. New ones come from the cleaned shards; small files are merged."""
    lake = edits.lake
    held = lake.read(TEXTS, ["text_id", "file"])
    offered = having(lake.read(CLEANED_TEXTS, ["text_id", "file"]), "text_id", wanted)
    cleaned = having(lake.read(CLEANED_DOCUMENTS, ["text_id", "language"]), "text_id", offered["text_id"])
    staying = lacking(having(held, "text_id", wanted), "text_id", _in_another_language(cleaned, held))
    unwanted = lacking(held, "text_id", staying["text_id"])
    new = lacking(offered, "text_id", staying["text_id"]).group_by("text_id").aggregate([("file", "min")])
    if len(new) or len(unwanted):
        holding_unwanted = set(pc.unique(unwanted["file"]).to_pylist())
        rewritten = [file for file in lake.files(SEGMENTS) if file.is_small or file.name in holding_unwanted]
        names = strings(file.name for file in rewritten)
        kept = having(staying, "file", names)
        taken = pa.concat_tables([kept, new.rename_columns({"file_min": "file"}).select(kept.column_names)])
        segments, places = _copied(edits, [*rewritten, *lake.files(CLEANED_SEGMENTS)], taken)
        index = _index(lake.storage, [*lake.files(TEXTS), *lake.files(CLEANED_TEXTS)], taken, places)
        edits.remove_rows(edits.files(TEXTS.name), "file", names)
        edits.replace(rewritten, [*segments, *index])
        of_texts = edits.files(*OF_TEXTS, *(cache.name for cache in CACHES))
        edits.remove_rows(of_texts, "text_id", strings(unwanted["text_id"]))
    edits.replace(edits.files(CLEANED_SEGMENTS.name, CLEANED_TEXTS.name))


def _in_another_language(cleaned: pa.Table, held: pa.Table) -> pa.Array:
    """Return the texts that are now read in a language other than their file's, which says what model reads them."""
    cleaned = having(cleaned, "language", strings([ENGLISH, *readable_languages()]))
    files = looked_up(cleaned["text_id"], held, "text_id", "file")
    before = pc.struct_field(pc.extract_regex(files, "/language=(?P<code>[^/]*)/"), 0)
    return strings(cleaned["text_id"].filter(pc.not_equal(cleaned["language"], before)))


def _copied(edits: Edits, files: Sequence[DataFile], taken: pa.Table) -> tuple[list[DataFile], pa.Table]:
    by_file = taken.group_by("file").aggregate([("text_id", "list")])
    text_ids = {
        name: ids.values for name, ids in zip(by_file["file"].to_pylist(), by_file["text_id_list"], strict=True)
    }
    sources = [file for file in files if file.name in text_ids]
    groups = [[(file, strings(text_ids[file.name])) for file in group] for group in in_groups(sources, TARGET_BYTES)]
    segments, places = [], [TEXTS.of([]).select(_PLACE)]
    with progress("clean: merging shards", len(groups)) as advance:
        copy = partial(_copy, edits.lake.storage)
        for _, (written, where) in edits.engines.each(copy, groups, is_quick=are_quick(sources)):
            segments += written
            places.append(where)
            advance(1)
    return segments, pa.concat_tables(places)


def _copy(storage: Storage, copies: list[Copy]) -> tuple[list[DataFile], pa.Table]:
    """Copy texts to new files. Return those, and where in them each text lies."""
    places: list[dict[str, object]] = []
    with TableWriter(storage, SEGMENTS) as writer:
        for file, text_ids in copies:
            for rows in rows_having(storage, [file], "text_id", text_ids):
                for name, row_group, written in writer.write(rows):
                    place = {"file": name, "row_group": row_group}
                    places += [place | {"text_id": each} for each in pc.unique(written["text_id"]).to_pylist()]
    return writer.files, TEXTS.of(places).select(_PLACE)


def _index(storage: Storage, files: Sequence[DataFile], taken: pa.Table, places: pa.Table) -> list[DataFile]:
    """The rows of `_texts` for the copies, with the signatures of their originals."""
    with TableWriter(storage, TEXTS) as writer:
        for rows in gathered(read_row_groups(storage, files)):
            rows = rows.filter(pc.equal(rows["file"], looked_up(rows["text_id"], taken, "text_id", "file")))
            columns = {name: looked_up(rows["text_id"], places, "text_id", name) for name in _PLACE}
            writer.write(pa.table(columns | {"signature": rows["signature"]}))
    return writer.files
