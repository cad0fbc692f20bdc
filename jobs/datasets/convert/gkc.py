"""GKC-CI is published as prompts and answers, one for a sentence and a parameter. We make a row of each sentence."""

import ast
import csv
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from smallprint.jobs.datasets.our_labels import listed
from smallprint.jobs.datasets.splits import json_lines, read_text, write_json_lines

_PARAMETERS = {
    "sender": ("Sender",),
    "receiver": ("Recipient",),
    "subject": ("Subject",),
    "attribute": ("Attribute",),
    "transmission_principle": ("Condition", "Aim"),
}
_SENTENCE = re.compile(r"\['(.*)'\]", re.DOTALL)
_END_OF_ANSWER = "x-x-x"

Answers = dict[str, set[str]]
"""Phrases by the authors' parameter. One that nobody was asked about is left out."""


def convert_gkc(published: Path, out: Path, data: Path) -> None:
    """Join the published splits, which share sentences, and cut them again as labels/gkc-split.csv says."""
    answers: dict[str, Answers] = defaultdict(lambda: defaultdict(set))
    for prompt, completion in _exchanges(published):
        parameter, _, answer = completion.strip().removesuffix(_END_OF_ANSWER).partition(": ")
        if (sentence := _SENTENCE.search(prompt)) and (phrases := _phrases(answer)) is not None:
            answers[sentence[1]][parameter].update(phrases)
    texts = {hashlib.sha256(text.encode()).hexdigest()[:12]: text for text in answers}
    sentences = [row for row in listed("gkc-split.csv") if row["sha256"] in texts]
    if not sentences:
        raise ValueError("it has none of the sentences of our split")
    for split in ("train", "test"):
        hashes = [row["sha256"] for row in sentences if row["split"] == split]
        rows = (_row(f"gkc-{digest}", texts[digest], answers[texts[digest]]) for digest in hashes)
        write_json_lines(out / "flows" / f"gkc-{split}.jsonl", rows)


def _exchanges(published: Path) -> Iterator[tuple[str, str]]:
    for name in ("training", "validation"):
        for row in json_lines(published / "create_model" / "data" / f"{name}_10-10_all_hna.jsonl"):
            yield row["messages"][-2]["content"], row["messages"][-1]["content"]
    for row in csv.DictReader(io.StringIO(read_text(published / "benchmark" / "test_data_full.csv"))):
        yield row["prompt"], row["completion"]


def _phrases(answer: str) -> list[str] | None:
    """Parse an answer, which is N/A or a list as Python prints it."""
    try:
        return [] if answer == "N/A" else list(ast.literal_eval(answer))
    except (SyntaxError, ValueError):
        return None


def _row(name: str, text: str, answers: Answers) -> dict[str, Any]:
    gold = {
        parameter: sorted(set().union(*(answers[each] for each in theirs))) if set(theirs) <= set(answers) else None
        for parameter, theirs in _PARAMETERS.items()
    }
    # Its annotators passed over many flows, so a sentence without an attribute may still hold one.
    return {"id": name, "text": text, "has_flow": bool(gold["attribute"]) or None, "gold": gold}
