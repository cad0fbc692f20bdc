"""The second pass of an audit, which follows over time each site whose documents changed."""

from functools import partial
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.audit.historian import Historian
from smallprint.jobs.audit.shards import DocumentShard, TableRows, run_shards, split_into_shards
from smallprint.jobs.runtime.engines import Engines
from smallprint.lake.schemas import JUDGED, PENDING, TEXTS, TIMELINES
from smallprint.lake.selecting import having, lacking, looked_up, strings
from smallprint.lake.writer import LakeWriter

_KEYS = ["doc_id", "key", "text_id"]


def follow_sites(lake: LakeWriter, engines: Engines, historian: Historian, unchanged: pa.Array | None) -> pa.Array:
    """Write the histories of the sites that changed, or of all sites if `unchanged` is None.

    Return the ids of those sites' earlier documents, whose rows are now out of date.
    """
    judged, done = lake.read(PENDING[JUDGED.name], _KEYS), lake.read(PENDING[TIMELINES.name], ["key"])
    files, outdated = lake.files(PENDING[JUDGED.name]), strings([])
    if unchanged is not None:
        earlier = lake.read(JUDGED, _KEYS)
        changed = strings(pa.concat_tables([judged, lacking(earlier, "doc_id", unchanged)])["key"])
        outdated = strings(having(earlier, "key", changed)["doc_id"])
        judged = pa.concat_tables([judged, having(earlier, "doc_id", unchanged)])
        done = pa.concat_tables([done, lacking(lake.read(TIMELINES, ["key"]), "key", changed)])
        files = [*files, *lake.files(JUDGED)]
    documents = _in_order_of_texts(lake, lacking(judged, "key", done["key"]))
    shards = split_into_shards(lake, engines, documents, "key", files, "doc_id")
    run_shards(lake, engines, "captures", partial(_follow, historian), shards)
    return outdated


def _in_order_of_texts(lake: LakeWriter, documents: pa.Table) -> pa.Table:
    """Order documents by site, and sites by where their texts lie, since a worker reads a row group at a time."""
    texts = lake.read(TEXTS, ["text_id", "file", "row_group"])
    for name in ("file", "row_group"):
        documents = documents.append_column(name, looked_up(documents["text_id"], texts, "text_id", name))
    documents = documents.sort_by([("file", "ascending"), ("row_group", "ascending")])
    first_of_site = pc.index_in(documents["key"], documents["key"])
    return documents.take(pc.sort_indices(first_of_site))


def _follow(historian: Historian, shard: DocumentShard) -> TableRows:
    """Read what the first pass left for a shard's documents, and yield the rows of their sites."""
    documents = shard.documents
    # A document that was judged again has an earlier row too, which comes later here.
    pieces = [
        rows for table in (PENDING[JUDGED.name], JUDGED) for rows in shard.read(historian.storage, table, "doc_id")
    ]
    judged = pa.concat_tables(pieces)
    for name in ("site", "capture"):
        documents = documents.append_column(name, looked_up(documents["doc_id"], judged, "doc_id", name))
    by_site = groupby(documents.to_pylist(), itemgetter("key"))
    return historian([sorted(rows, key=itemgetter("site", "doc_id")) for _, rows in by_site])
