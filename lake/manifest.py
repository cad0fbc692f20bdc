"""The one file that says what a lake holds. Replacing it commits to any number of tables at once."""

import msgspec

from smallprint.conf.errors import StorageError
from smallprint.lake.files import DataFile
from smallprint.lake.storage import MANIFEST, Storage

FORMAT = 1


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    files: tuple[DataFile, ...] = ()
    model: str | None = None
    """The current model."""
    rules: str | None = None
    """The current rules."""
    cleaning: str | None = None
    """The settings of the shards that `clean` has not merged yet."""
    revision: int = 0
    """Rises whenever documents or model output change."""
    audited: tuple[int, str] | None = None
    """The revision that `findings` was made from, and a hash of how."""
    provenance: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict)
    """What each id in a `settings`, `model` or `rules` column stands for."""


class _Version(msgspec.Struct):
    format: int


def read_manifest(storage: Storage) -> Manifest | None:
    content = storage.read(MANIFEST)
    if content is None:
        return None
    try:
        if (found := msgspec.json.decode(content, type=_Version).format) > FORMAT:
            raise StorageError(f"The lake at {storage.location} has format {found}: upgrade smallprint to open it.")
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise StorageError(
            f"{storage.url(MANIFEST)} is damaged ({error}). Restore it, or scan into a new lake."
        ) from None
