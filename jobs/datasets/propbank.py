"""Reads sentences with their semantic roles: PropBank's, of whose predicates only verbs are kept, and our own."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.model_labelled import find_passages
from smallprint.jobs.datasets.our_labels import LABELS, has_hash
from smallprint.jobs.datasets.splits import Splits, json_lines
from smallprint.udfs.annotate.roles.labelled import RoleSentence
from smallprint.udfs.text.sentence import Sentence

_CREDIT = "PropBank's roles over Universal Dependencies' English Web Treebank. Both are CC BY-SA 4.0."
_POLICY_CREDIT = (
    "Sentences of policies, model-labelled for this project, from Open Terms Archive (ODC-BY 1.0) and ToSBack "
    "(GPL-2.0)."
)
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


def read_policy_roles(data: Path) -> dict[str, Splits[RoleSentence]]:
    """Return the sentences of `labels/roles.jsonl` as a data set, or no set if `data` has none of their pages."""
    parts: dict[str, list[RoleSentence]] = {"train": [], "dev": []}
    for page in json_lines(LABELS / "roles.jsonl"):
        if has_hash(data / page["origin"], page["sha256"]):
            segments = page_segments(data / page["origin"])
            places = find_passages(page["passages"], segments)
            for (start, end, _), place, frames in zip(page["passages"], places, page["frames"], strict=True):
                # The hash is of words alone, and offsets hold only if the rest is the same too.
                texts = [segments[at].text for at in place if len(segments[at].text) == end - start]
                parts[page["split"]] += [_with_roles(text, frames) for text in texts]
    return {"policies": Splits(_POLICY_CREDIT, parts["train"], parts["dev"], [])} if any(parts.values()) else {}


def _with_roles(text: str, frames: Sequence[Sequence[Any]]) -> RoleSentence:
    """Each frame is a list of (role, start, end), in characters."""
    sentence = Sentence(text)
    by_verb = {}
    for frame in frames:
        tags = ["O"] * len(sentence.words)
        for role, start, end in frame:
            for count, at in enumerate(at for at, (first, _) in enumerate(sentence.spans) if start <= first < end):
                tags[at] = f"{'I' if count else 'B'}-{role}"
        by_verb[tags.index("B-V")] = tags
    return RoleSentence(text, sentence.words, by_verb)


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
