"""Reads the project's fictional passages, which show kinds of wording that the public corpora have too few of."""

from collections.abc import Iterator
from pathlib import Path

from smallprint.conf.label import Labels
from smallprint.jobs.datasets.guide import judgements, wider_passages
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.text.segment import Segment

FILE = "labels/written.jsonl"
DATES = "labels/written-dates.jsonl"
"""Only for the model of dates."""
CREDIT = "Fictional passages that a model wrote and labelled for the project."


def read_written(
    data: Path, labels: Labels, file: str = FILE, *, with_passages: bool = False
) -> Iterator[LabelledText]:
    """Yield the written examples, all for training. The file's first line lists the labels that were asked."""
    about, *rows = json_lines(data / file)
    for number, row in enumerate(rows):
        text, context, kind = zip(*row["segments"], strict=True)
        absent = {label: {"value": "no"} for label in row.get("asked", about["labels"])}
        places = [[at] for at in range(len(text))]
        wider = wider_passages(row, places) if with_passages else []
        yield LabelledText(
            name=f"written {number}",
            source="written",
            labelled_by="model",
            split="train",
            group=f"written {number}",
            segments=list(map(Segment, text, context, kind, range(len(text)))),
            judgements=judgements(row | {"labels": absent | row["labels"]}, places, labels) + wider,
            read=row["read"],
        )
