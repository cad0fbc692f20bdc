"""Copies one file from a URL that the user named."""

import http.client
import shutil
import urllib.request
from pathlib import Path

from smallprint.conf.errors import StorageError
from smallprint.lake.storage import S3, open_input, reaching

_TIMEOUT_SECONDS = 60


def download(url: str, target: Path) -> None:
    if not url.startswith((S3, "https://", "http://", "file://")):
        raise StorageError(f"Cannot fetch {url}: give an https://, s3:// or file:// address.")
    try:
        with reaching(url):
            source = open_input(url) if url.startswith(S3) else urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS)
            with source, target.open("wb") as file:
                shutil.copyfileobj(source, file)
    except http.client.HTTPException as error:
        raise StorageError(f"Cannot fetch {url}: {error!r}") from error
