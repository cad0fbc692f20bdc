"""Typed settings, and the reading of TOML files into them."""

import hashlib
import re
from datetime import date
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from smallprint.conf.errors import InputError

FOLDER = Path(__file__).parent
MEGABYTE = 1_000_000
COLUMN_ROLES = ("id", "site", "url", "date", "text", "html")
CRAWL_TABLE = "_sites.csv"
Positive = Annotated[int, msgspec.Meta(gt=0)]


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of all settings: a misspelt key is an error."""


class Limits(Settings, frozen=True, kw_only=True):
    """The most that reading one document may cost. Past a limit the document is refused, and the run goes on."""

    file_mb: Positive = 32
    unpacked_mb: Positive = 512
    seconds: Positive = 30
    memory_mb: Positive = 2048

    @property
    def file_bytes(self) -> int:
        return self.file_mb * MEGABYTE


class Reading(Settings, frozen=True, kw_only=True):
    """Everything that decides what `clean` makes of an input."""

    captured_at: date | None = None
    assume_policy: bool = False
    columns: dict[str, str] = msgspec.field(default_factory=dict)
    date_order: str | None = None
    layout: str | None = None
    """How paths name a site and a date, such as `{site}/{date}`. Default: worked out from each folder."""
    limits: Limits = msgspec.field(default_factory=Limits)


T = TypeVar("T", bound=Settings)


def load_settings(kind: type[T], name_or_path: str | Path, *, folder: str) -> T:
    """Read a TOML or JSON file, given by its path or by the name of one that ships in `conf/<folder>`."""
    bundled = {path.stem: path for path in sorted((FOLDER / folder).glob("*.toml"))}
    path = bundled.get(str(name_or_path), Path(name_or_path))
    try:
        decode = msgspec.json.decode if path.suffix == ".json" else msgspec.toml.decode
        text = path.read_text(encoding="utf-8-sig")
        return decode(text, type=kind)
    except OSError as error:
        raise InputError(
            f"Cannot read {name_or_path}: {error.strerror}. Give a TOML file or one of: {', '.join(bundled)}."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it again as UTF-8.") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not valid: {error}. {pasting_fault(text, error)}".strip()) from None


def pasting_fault(text: str, error: Exception) -> str:
    """Name what a chat, a web page or a word processor left in the line at which TOML failed, or return ""."""
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    if line.lstrip().startswith(("```", "~~~")):
        return "That line is a Markdown fence. Delete it and its partner."
    outside_strings = re.sub(r"\"[^\"]*\"|#.*", "", line)
    if re.search(r"[^\S \t\r]|[\u200b\ufeff]", outside_strings.partition("“")[0]):
        return "That line has a no-break or invisible space. Type plain spaces in its place."
    if re.search("[“”‘]", outside_strings):
        return 'Put sentences in straight quotes ("), not curly ones.'
    return ""


def fingerprint(*parts: object, length: int = 32) -> str:
    """Return a hash of settings and plain values that is the same in every process, as `length` hex digits."""
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:length]


def is_clutter(name: str) -> bool:
    """Return whether a file of this name is hidden, or was left by a system, an editor or a crawl, and is no input."""
    return name != ".." and (
        name.startswith((".", "~$"))
        or name in ("__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS", "_lock", "_lease", CRAWL_TABLE)
    )
