"""Files with a word on each line, and a blank line after each sentence."""

import re
from itertools import groupby
from pathlib import Path

from smallprint.jobs.datasets.splits import read_text


def paragraphs(path: Path) -> list[list[str]]:
    lines = (line.strip(" \r") for line in read_text(path).split("\n"))
    kept = (line for line in lines if not line.startswith("-DOCSTART-"))
    return [list(run) for is_filled, run in groupby(kept, bool) if is_filled]


def sentences(path: Path) -> list[list[list[str]]]:
    """Return each sentence's words as lists of columns. Only plain spaces part them: a word may be another space."""
    return [[re.split(" +", line) for line in lines] for lines in paragraphs(path)]
