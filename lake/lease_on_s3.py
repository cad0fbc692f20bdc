"""A lease in a bucket, kept by conditional writes. Stores differ in those, so each is probed first."""

import uuid

from smallprint.conf.errors import StorageError
from smallprint.lake.lease import FREE, Lease, Record
from smallprint.lake.storage import Storage, reaching, s3

NAME = "_lock"
_REFUSALS = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey", "NotImplemented")
_NO_OBJECTS_ETAG = "0" * 32


def probe(storage: Storage) -> str:
    """Test the store's conditional writes, and return the quote mark that it wants around an ETag (Ceph: none).

    Raise if the store ignores conditions, since it then cannot keep two runs apart.
    """
    name = f"{NAME}.probe-{uuid.uuid4().hex}"
    with reaching(storage.location):
        etag = _put(storage, name, b"probe")
        try:
            for quote in () if _put(storage, name, b"probe", IfNoneMatch="*") else ('"', ""):
                takes_wrong = _put(storage, name, b"probe", IfMatch=f"{quote}{_NO_OBJECTS_ETAG}{quote}")
                if not takes_wrong and _put(storage, name, b"probe", IfMatch=f"{quote}{etag}{quote}"):
                    return quote
        finally:
            storage.delete([name])
    raise StorageError(
        f"The store of {storage.location} does not honour conditional writes (If-Match and If-None-Match), so it "
        "cannot keep two runs apart. Upgrade it, or keep the lake on a shared disk. Inputs may stay there."
    )


class S3Lease(Lease):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self._quote = probe(storage)
        self._etag: str | None = None

    def _read(self) -> Record | None:
        try:
            etag = s3().call_s3("head_object", **_address(self._storage, NAME))["ETag"]
            # A lake that was copied from a disk has an empty lock file.
            return Record(etag.strip('"'), s3().cat_file(self._storage.path(NAME)) or FREE)
        except FileNotFoundError:
            return None

    def _take(self, seen: Record | None) -> bool:
        return self._replace(seen.version if seen else None)

    def _rewrite(self) -> bool:
        return self._replace(self._etag)

    def _replace(self, etag: str | None) -> bool:
        condition = {"IfMatch": f"{self._quote}{etag}{self._quote}"} if etag else {"IfNoneMatch": "*"}
        written = _put(self._storage, NAME, self._new_content(), **condition)
        if not written:
            # The write may have arrived although its answer was lost.
            seen = self._read()
            if not seen or self._run.encode() not in seen.content:
                return False
            written = seen.version
        self._etag = written
        return True

    def _free(self) -> None:
        s3().call_s3("delete_object", **_address(self._storage, NAME))


def _address(storage: Storage, name: str) -> dict[str, str]:
    bucket, _, key = storage.path(name).partition("/")
    return {"Bucket": bucket, "Key": key}


def _put(storage: Storage, name: str, content: bytes, **condition: str) -> str | None:
    """The new ETag, without quotes. None if the condition was refused."""
    try:
        return s3().call_s3("put_object", **_address(storage, name), Body=content, **condition)["ETag"].strip('"')
    except OSError as error:
        code = getattr(error.__cause__, "response", {}).get("Error", {}).get("Code")
        if condition and code in _REFUSALS:
            return None
        raise
