"""Labelled data, split three ways."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from smallprint.conf.errors import InputError
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.refusal import Refusal

T = TypeVar("T")


@dataclass(frozen=True)
class Splits(Generic[T]):
    credit: str
    """Whose data it is and on what terms, for the model's card."""
    train: list[T]
    dev: list[T]
    test: list[T]
    for_research: bool = field(default=False, kw_only=True)
    """See `Credit`."""

    def held_out(self) -> dict[str, list[T]]:
        return {name: part for name, part in (("dev", self.dev), ("test", self.test)) if part}


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except Refusal as refusal:
        raise InputError(f"Cannot read {path}: {refusal.reason}.") from None


def json_lines(path: Path) -> list[Any]:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            rows += [json.loads(line)] if line.strip() else []
        except ValueError as error:
            raise InputError(f"Line {number} of {path} is not JSON: {error}") from None
    return rows


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def write_json_lines(path: Path, rows: Iterable[Any]) -> None:
    write_text(path, "".join(f"{json.dumps(row)}\n" for row in rows))
