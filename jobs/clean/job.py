"""Clean, on Spark: inputs become `documents` and `segments`."""

import time
from collections.abc import Collection, Sequence

import msgspec

from smallprint.cluster.machine import cores, seldom_collecting_garbage
from smallprint.conf.settings import Reading
from smallprint.jobs.clean.documents import settings_id, storable
from smallprint.jobs.clean.layout import SourceGroup, refuse_unmatched, warn_of_mixed_sites_in, with_layouts
from smallprint.jobs.clean.publish import publish
from smallprint.jobs.clean.readings import by_reading
from smallprint.jobs.clean.shards import FilePart, ShardCleaner, plan
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.frames import each_as_it_ends
from smallprint.jobs.runtime.progress import progress, say
from smallprint.lake.manifest import Activity
from smallprint.lake.schemas import CLEANED_DOCUMENTS, DOCUMENTS
from smallprint.lake.sources import Source
from smallprint.lake.writer import LakeWriter
from smallprint.models.identity import basis_of
from smallprint.udfs.clean.identity import CLEANER, PARSERS


@seldom_collecting_garbage()
def clean(
    sources: Sequence[Source], lake: LakeWriter, reading: Reading, given: Collection[str], engines: Engines
) -> int:
    """Return how many documents this run cleaned. `reading` is for new files; `given` names the fields that it set."""
    if "layout" in given:
        refuse_unmatched(sources, reading.layout)
    cleaned = clean_groups(with_layouts(by_reading(sources, lake, reading, given)), lake, engines)
    if cleaned:
        warn_of_mixed_sites_in(lake)
    return cleaned


def clean_groups(groups: Sequence[SourceGroup], lake: LakeWriter, engines: Engines) -> int:
    """Clean each group of sources with its own options. They must have their site and date already."""
    cleaned = sum(_stage(sources, lake, reading, engines) for reading, sources in groups)
    if lake.files(CLEANED_DOCUMENTS):
        publish(engines, lake)
    say(f"clean: {cleaned:,} documents read")
    return cleaned


def _stage(sources: Sequence[Source], lake: LakeWriter, reading: Reading, engines: Engines) -> int:
    """Commit the shards that the lake lacks, and return how many documents they parsed."""
    settings = settings_id(reading)
    profile = engines.profile
    shards = plan(sources, lake, reading, cores=cores(profile), most_files=profile.shard_documents)
    if lake.files(CLEANED_DOCUMENTS) and _reads_anew(lake, shards):
        # A killed run read some of these with other options or contents.
        # Its shards go in first, so that this run's rows replace them.
        publish(engines, lake)
        shards = plan(sources, lake, reading, cores=cores(profile), most_files=profile.shard_documents)
    if shards and (slots := engines.spark().defaultParallelism) > cores(profile):
        shards = plan(sources, lake, reading, cores=slots, most_files=profile.shard_documents)
    cleaned = 0
    if shards:
        spark = engines.spark()
        undated = msgspec.structs.replace(reading, captured_at=None)
        explained = {"cleaner": CLEANER, "basis": basis_of("clean"), "parsers": PARSERS, "reading": undated}
        total, now = sum(map(len, shards)), time.time()
        activity = Activity(
            stage="clean",
            unit="files",
            total=total,
            shards=len(shards),
            started=now,
            updated=now,
            logs=engines.spark_log,
        )
        lake.commit(cleaning=settings, explain={settings: explained}, activity=activity)
        cleaner = ShardCleaner(lake.storage, reading, lake.files(DOCUMENTS))
        with progress("clean: files", total) as advance:
            for shard, (files, parsed) in each_as_it_ends(spark, cleaner, shards):
                lake.commit(add=files, activity=(activity := activity.after(len(shard))))
                cleaned += parsed
                advance(len(shard))
    return cleaned


def _reads_anew(lake: LakeWriter, shards: list[list[FilePart]]) -> bool:
    """Whether a file that the unmerged shards hold has changed since, or its options have."""
    staged = set(lake.read(CLEANED_DOCUMENTS, ["location"])["location"].to_pylist())
    return any(part.has_changed and storable(part.source.location) in staged for shard in shards for part in shard)
