"""Makes the folder `ordinary` from labels/ordinary.jsonl, which holds no text, and the corpora that it names."""

import html
import re
import shutil
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.jobs.datasets.our_labels import LABELS, has_hash
from smallprint.jobs.datasets.splits import json_lines, write_json_lines

_AS_THEY_ARE = ("id", "file", "group", "origin", "policy", "date", "sells", "labels")

Pieces = list[list[int] | str]
"""A text, as starts and ends in a page's bare text, with the spaces and marks between them."""


def make_ordinary(out: Path, data: Path, labels: Path = LABELS / "ordinary.jsonl") -> None:
    folder = out / "ordinary"
    (folder / "pages").mkdir(parents=True)
    splits: dict[str, list[dict[str, Any]]] = {"train": [], "dev": [], "test": []}
    lacking: Counter[str] = Counter()
    for row in json_lines(labels):
        if has_hash(data / row["origin"], row["sha256"]):
            page = shutil.copyfile(data / row["origin"], folder / row["file"])
            splits[row["split"]].append(_with_text(row, page))
        else:
            lacking[row["split"]] += 1
    if not any(splits.values()):
        raise InputError(f"{data} has none of the pages that {labels} names.")
    if lacking:
        counts = ", ".join(f"{count} of {split}" for split, count in lacking.items())
        warnings.warn(
            f"Pages of ordinary are left out, since {data} lacks them or has another version: {counts}. "
            "Your scores will differ from ours.",
            stacklevel=1,
        )
    for split, rows in splits.items():
        write_json_lines(folder / f"{split}.jsonl", rows)


def bare_text(page: Path, charset: str) -> str:
    """Return the text that the labels' offsets count. It must never change, so it does not use the cleaner."""
    text = page.read_bytes().decode(charset, "replace")
    if page.suffix != ".md":
        text = re.sub(r"<[a-zA-Z/!][^<>]*>", "", text)
    return " ".join(html.unescape(text).split())


def _with_text(row: dict[str, Any], page: Path) -> dict[str, Any]:
    made = {key: row[key] for key in _AS_THEY_ARE if key in row}
    if "segments" not in row:
        return made
    bare = bare_text(page, row["charset"])

    def text(pieces: Pieces) -> str:
        return "".join(piece if isinstance(piece, str) else bare[piece[0] : piece[1]] for piece in pieces)

    contexts = list(map(text, row["contexts"]))
    segments = [{"text": text(pieces), "context": contexts[context]} for context, *pieces in row["segments"]]
    return made | {"pointer": row["pointer"] and text(row["pointer"]), "segments": segments}
