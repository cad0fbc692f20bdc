"""The folder `labels`, which is installed with the package."""

import csv
import hashlib
from pathlib import Path

LABELS = Path(__file__).resolve().parents[2] / "labels"


def listed(name: str) -> list[dict[str, str]]:
    """Return the rows of a CSV file in `labels`."""
    with (LABELS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def has_hash(page: Path, start: str) -> bool:
    """Whether this is the version of a page that was labelled."""
    return page.is_file() and hashlib.sha256(page.read_bytes()).hexdigest().startswith(start)


def link_labels(out: Path, data: Path) -> None:
    (out / "labels").symlink_to(LABELS)
