"""Reads the labels of the languages besides English. `labels/languages/CODE` holds those of one language."""

from pathlib import Path

from smallprint.conf.errors import InputError
from smallprint.jobs.datasets.splits import json_lines
from smallprint.jobs.datasets.stances import read_marks
from smallprint.udfs.learn.stance_examples import StanceExamples

_FOLDER = "labels/languages"


def read_language(data: Path, code: str) -> tuple[StanceExamples, list[str]]:
    """Return a language's examples and its topics, which are those that the first line of `stances.jsonl` lists."""
    folder = data / _FOLDER / code
    if not (folder / "stances.jsonl").is_file():
        raise InputError(f"{folder / 'stances.jsonl'} is missing. It holds the examples of the language {code!r}.")
    topics = list(next(iter(json_lines(folder / "stances.jsonl")))["unmarked"])
    return read_marks(data, folder, topics, code), topics
