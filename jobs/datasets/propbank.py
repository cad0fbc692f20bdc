"""Reads PropBank roles, one sentence a line. Only verbs are kept of the predicates."""

import re
from pathlib import Path

from smallprint.conf.errors import InputError
from smallprint.jobs.datasets.our_labels import LABELS
from smallprint.jobs.datasets.splits import Splits, json_lines
from smallprint.udfs.annotate.roles.labelled import RoleSentence

_CREDIT = "PropBank's roles over Universal Dependencies' English Web Treebank. Both are CC BY-SA 4.0."
_ROLE_OR_WORD = re.compile(r"\[([\w-]+): ([^]]+)]|(\S+)")


def read_propbank(folder: Path) -> Splits[RoleSentence]:
    folder = next((inner for inner in (folder / "ewt-propbank",) if inner.is_dir()), folder)
    return Splits(_CREDIT, *(_sentences(folder / f"{split}.jsonl") for split in ("train", "dev", "test")))


def _sentences(path: Path) -> list[RoleSentence]:
    try:
        return [
            RoleSentence(
                row.get("text") or " ".join(row["tokens"]),
                row["tokens"],
                {each["index"]: each["tags"] for each in row["predicates"] if each["pos"].startswith("VB")},
            )
            for row in json_lines(path)
        ]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} needs tokens, and predicates with index, pos and tags: {error!r}") from None


def written_role_sentences() -> list[RoleSentence]:
    """Return the project's fictional policy sentences. Each verb's roles are written as `roles` prints them."""
    sentences = []
    for descriptions in json_lines(LABELS / "written-roles.jsonl"):
        frames = {}
        for description in descriptions:
            words, tags = [], []
            for role, phrase, word in _ROLE_OR_WORD.findall(description):
                for at, each in enumerate((phrase or word).split()):
                    words.append(each)
                    tags.append(f"{'I' if at else 'B'}-{role}" if role else "O")
            frames[tags.index("B-V")] = tags
        sentences.append(RoleSentence(re.sub(r" ([,.])", r"\1", " ".join(words)), words, frames))
    return sentences
