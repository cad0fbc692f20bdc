"""The lake's caches of vectors and words. Each is good only for the version of the weights that made it."""

from smallprint.lake.files import DataFile
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import Table
from smallprint.lake.writer import LakeWriter


def current_files(lake: Lake, cache: Table, version: str) -> list[DataFile]:
    """Return the files of a cache that this version of the weights made."""
    return [file for file in lake.files(cache) if file.partition("version") == version]


def drop_other_versions(lake: LakeWriter, cache: Table, version: str) -> None:
    """Remove the files of a cache that any other version made."""
    if outdated := [file for file in lake.files(cache) if file.partition("version") != version]:
        lake.commit(remove=outdated)
