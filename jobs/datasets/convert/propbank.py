"""PropBank publishes the English Web Treebank's roles without its words. Universal Dependencies has those."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from smallprint.jobs.datasets.convert.columns import paragraphs, sentences
from smallprint.jobs.datasets.splits import read_text, write_json_lines

_WORDS = "flows/ewt-words"
_SENTENCE, _PART_OF_SPEECH, _ROLESET, _FIRST_ROLES = 1, 4, 7, 8
_TEXT = "# text = "


def convert_words(published: Path, out: Path, data: Path) -> None:
    shutil.copytree(published / "not-to-release" / "sources", out / _WORDS, copy_function=shutil.copyfile)


def convert_propbank(published: Path, out: Path, data: Path) -> None:
    for split in ("train", "dev", "test"):
        rows: list[dict[str, Any]] = []
        listed = read_text(published / "docs" / "evaluation" / f"ewt.{split}.txt").split()
        for name in (Path(name.removesuffix(".conllu")) for name in listed):  # Those of dev have that ending.
            roles = published / "data" / "google" / "ewt" / f"{name}.gold_skel"
            words = data / _WORDS / name.parts[0] / f"{name.name}.conllu"
            if roles.is_file() and words.is_file():
                rows += _joined(roles, words)
        write_json_lines(out / "flows" / "ewt-propbank" / f"{split}.jsonl", rows)


def _joined(roles: Path, words: Path) -> Iterator[dict[str, Any]]:
    """Yield a document's sentences with their roles, less the few whose words the two sources count differently."""
    by_number = {int(rows[0][_SENTENCE]): rows for rows in sentences(roles)}
    for number, lines in enumerate(paragraphs(words)):
        # A line whose number is no integer is a contraction or an elided word.
        tokens = [line.split("\t")[1] for line in lines if line.partition("\t")[0].isdigit()]
        rows = by_number.get(number, [])
        if len(rows) != len(tokens):
            continue
        places = [at for at, row in enumerate(rows) if row[_ROLESET] != "-"]
        predicates = [
            {"index": at, "pos": rows[at][_PART_OF_SPEECH], "tags": _tags([row[column] for row in rows])}
            for column, at in enumerate(places, _FIRST_ROLES)
        ]
        text = next(line.removeprefix(_TEXT) for line in lines if line.startswith(_TEXT))
        yield {"text": text, "tokens": tokens, "predicates": predicates}


def _tags(brackets: Sequence[str]) -> list[str]:
    """Convert brackets such as `(ARG0*`, `*` and `*)` to BIO tags."""
    tags, role = [], ""
    for cell in brackets:
        if cell.startswith("("):
            role = cell.strip("(*)")
            tags.append(f"B-{role}")
        else:
            tags.append(f"I-{role}" if role else "O")
        if cell.endswith(")"):
            role = ""
    return tags
