"""Keeps the index that `search` reads. Each search first adds the texts that the index lacks."""

from collections.abc import Iterator
from contextlib import ExitStack

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import DamageError, StorageError
from smallprint.jobs.questions.caches import current_files, drop_other_versions
from smallprint.jobs.questions.texts import by_row_group, policies
from smallprint.jobs.runtime.progress import progress, say
from smallprint.lake.files import gathered, read_row_groups, write_table
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import SEARCH_INDEX
from smallprint.lake.selecting import having, strings
from smallprint.lake.texts import TextGroup
from smallprint.udfs.questions.encoder import version
from smallprint.udfs.questions.nearest import index_entry
from smallprint.udfs.text.segment import as_segments


def index_of(lake: Lake, text_ids: pa.Array) -> Iterator[pa.Table]:
    """Yield the `text_id` and `words` of these texts, in pieces. Entries that cannot be stored are made on the fly."""
    if len(_unindexed(lake, text_ids)):
        _store_missing_entries(lake.storage.location)
    seen = []
    for rows in read_row_groups(lake.storage, current_files(lake, SEARCH_INDEX, version()), ["text_id", "words"]):
        seen += rows["text_id"].chunks
        yield rows if pc.all(pc.is_in(rows["text_id"], text_ids)).as_py() else having(rows, "text_id", text_ids)
    yield from _computed_entries(lake, _without(text_ids, seen))


def _without(text_ids: pa.Array, others: list[pa.Array]) -> pa.Array:
    """Return the ids that are in none of the other arrays."""
    return text_ids.filter(pc.invert(pc.is_in(text_ids, pa.chunked_array(others, pa.string()))))


def _unindexed(lake: Lake, text_ids: pa.Array) -> pa.Array:
    """Return those of the ids that the stored index lacks."""
    groups = read_row_groups(lake.storage, current_files(lake, SEARCH_INDEX, version()), ["text_id"])
    return _without(text_ids, [chunk for rows in groups for chunk in rows["text_id"].chunks])


def _store_missing_entries(location: str) -> None:
    """Store index entries for all policies that lack one, unless the lake cannot be written to just now."""
    from smallprint.lake.writer import writing

    with ExitStack() as stack:
        try:
            lake = stack.enter_context(writing(location))
        except DamageError:
            raise
        except StorageError as error:
            say(f"search: the index cannot be kept, so this search makes its own. {error}")
            return
        drop_other_versions(lake, SEARCH_INDEX, version())
        text_ids = _unindexed(lake, strings(policies(lake)["text_id"]))
        for rows in gathered(_computed_entries(lake, text_ids)):
            lake.commit(add=write_table(lake.storage, SEARCH_INDEX, rows))
        lake.compact(SEARCH_INDEX)
        size = sum(file.size for file in lake.files(SEARCH_INDEX))
        say(f"search: {len(text_ids):,} texts indexed; the index takes {size / 1e6:,.1f} MB")


def _computed_entries(lake: Lake, text_ids: pa.Array) -> Iterator[pa.Table]:
    """Compute and yield the index entries of these texts, a row group at a time."""
    if not len(text_ids):
        return
    with progress("search: indexing texts", len(text_ids)) as advance:
        for file, row_group, some in by_row_group(lake, text_ids):
            group = TextGroup(lake.storage, file, row_group)
            words = {text_id: index_entry(as_segments(group.rows(text_id))) for text_id in some}
            yield SEARCH_INDEX.of([{"text_id": each, "words": words[each], "version": version()} for each in some])
            advance(len(some))
