"""OPP-115, and the two splits of it that others published."""

import csv
import io
import json
import shutil
from collections import defaultdict
from pathlib import Path

from smallprint.jobs.datasets.splits import read_text, write_json_lines, write_text


def convert_opp115(published: Path, out: Path, data: Path) -> None:
    shutil.copytree(published, out / "opp115", copy_function=shutil.copyfile)


def convert_published_split(published: Path, out: Path, data: Path) -> None:
    """Write a row for each paragraph, from the authors' files with a row for each of its labels."""
    source, target = published / "datasets" / "Majority", out / "opp115" / "splits" / "mousavi2020" / "Majority"
    target.mkdir(parents=True)
    for split, name in (("train", "train"), ("dev", "validation"), ("test", "test")):
        path = shutil.copyfile(source / f"{name}_dataset.csv", target / f"{name}_dataset.csv")
        labels = defaultdict(set)
        for text, label in filter(None, csv.reader(io.StringIO(read_text(path)))):
            labels[text.strip()].add(label)
        rows = (
            {"id": f"{split}-{number}", "text": text, "labels": sorted(labels[text])}
            for number, text in enumerate(labels)
        )
        write_json_lines(out / "opp115" / f"majority-{split}.jsonl", rows)


def convert_policy_split(published: Path, out: Path, data: Path) -> None:
    """Write PolicyQA's split. It names a policy by its site, and OPP-115 puts a number before that."""
    splits = {
        policy["title"].removeprefix("www."): split
        for split in ("dev", "test")
        for policy in json.loads(read_text(published / "data" / f"{split}.json"))["data"]
    }
    lines = ["policy,split\n"]
    for name in sorted(path.stem for path in data.glob("opp115/annotations/*.csv")):
        site = name.partition("_")[2].removeprefix("www.")
        lines.append(f"{name},{splits.get(site, 'train')}\n")
    write_text(out / "opp115" / "splits" / "policyqa" / "policy_split.csv", "".join(lines))
