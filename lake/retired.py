"""Replaced files wait here for a while, out of other tools' sight, since a reader may still be on its way to them."""

import re
import time

from smallprint.lake.storage import Storage

FOLDER = "_retired"
KEPT_SECONDS = 3600
_OUR_FILE = re.compile(rf"{FOLDER}/part-[0-9a-f]{{32}}")


def name_of(name: str) -> str:
    """Return where a table's file lies once it is retired. It has no `.parquet`, so that no glob finds it."""
    return f"{FOLDER}/{name.rpartition('/')[2].removesuffix('.parquet')}"


def retire(storage: Storage, names: list[str]) -> None:
    """Move replaced Parquet files out of their tables' folders."""
    for name in names:
        if name.endswith(".parquet"):
            storage.move(name, name_of(name))


def expire(storage: Storage) -> None:
    """Delete the files that were retired over `KEPT_SECONDS` ago."""
    oldest = time.time() - KEPT_SECONDS
    expired = (name for name, stored in storage.listing(FOLDER).items() if stored.modified < oldest)
    storage.delete(list(filter(_OUR_FILE.fullmatch, expired)))


def erase(storage: Storage) -> None:
    """Delete all retired files, however recent."""
    storage.delete(list(filter(_OUR_FILE.fullmatch, storage.names(FOLDER))))
