"""s3fs, made to outlast a store that is down or busy for a while."""

import asyncio
import time
from typing import Any

import s3fs
from botocore.exceptions import ConnectionError as NoConnection
from botocore.exceptions import HTTPClientError
from fsspec.asyn import sync_wrapper

OUTAGE_SECONDS = 300


class PatientS3(s3fs.S3FileSystem):
    async def _call_s3(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                return await super()._call_s3(method, *arguments, **keywords)
            except Exception as error:
                if not _is_outage(error) or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(2)

    call_s3 = sync_wrapper(_call_s3)


def _is_outage(error: BaseException) -> bool:
    answer = getattr(error.__cause__, "response", None)
    status = answer.get("ResponseMetadata", {}).get("HTTPStatusCode") if isinstance(answer, dict) else None
    return status in (429, 500, 502, 503, 504) or isinstance(error, NoConnection | HTTPClientError | ConnectionError)


def new_client(*, patient: bool) -> Any:
    # Other processes write here too, so listings must not be remembered.
    options = {"retries": {"max_attempts": 3, "mode": "standard"}}
    kind = PatientS3 if patient else s3fs.S3FileSystem
    return kind(use_listings_cache=False, skip_instance_cache=True, config_kwargs=options)
