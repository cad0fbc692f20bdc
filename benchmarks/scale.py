"""Times each stage of `scan --model fast --tasks mandates` on 300,000 documents, and watches its memory.

Usage: python benchmarks/scale.py DATA WORK [EVERY] [COMMIT]   (DATA holds history and web; WORK needs 15 GB)

A second scan is given the same folder after 1% more documents have come. A third reads a thirtieth with the default
model. EVERY keeps one in so many of the documents. COMMIT repeats the first scan with that commit of a full clone.

The 42,000 pages of those two sets are real. The rest are recombined from their sections, and are no real policies.
"""

import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pyarrow.compute as pc
from release import unpack
from watched import Watched

import smallprint

DOCUMENTS, LATER = 300_000, 3_000
SECTION_LINES = 8
FAST = ("--model", "fast", "--tasks", "mandates")
STAGE_END = re.compile(r"(clean|annotate|audit): [\d,]+ (?:documents|texts) (?:read|judged)")


def write_corpus(data: Path, corpus: Path, later: Path, every: int) -> None:
    """Write the documents, and the later ones, which have the same mix."""
    real = sorted(
        [
            *data.glob("web/policies/*/*"),
            *data.glob("history/open-terms-archive/*/*"),
            *data.glob("history/tosback/*/*"),
        ]
    )
    pools: dict[str, list[bytes]] = defaultdict(list)
    shapes = []
    for path in real:
        lines = path.read_bytes().splitlines(keepends=True)
        sections = [b"".join(lines[at : at + SECTION_LINES]) for at in range(1, len(lines), SECTION_LINES)]
        source = path.parts[-3]  # Each has a format and encoding of its own.
        pools[source] += sections
        shapes.append((source, path.suffix, b"".join(lines[:1]), len(sections)))
    chance = random.Random(0)
    for number in range(0, DOCUMENTS + LATER, every):
        is_later = number >= DOCUMENTS
        source, suffix, first_line, count = chance.choice(shapes) if is_later else shapes[number % len(real)]
        if number < len(real):
            content = real[number].read_bytes()
        else:
            content = first_line + b"".join(chance.choices(pools[source], k=max(count, 3)))
        folder = later if is_later else corpus / str(number % 10) / str(number // 10_000)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}{suffix}").write_bytes(content)


def timed_scan(inputs: Path, lake: Path, options: Sequence[str] = FAST, **variables: str) -> dict[str, float]:
    """Seconds by stage. Starting Spark counts towards `clean`, and starting Ray towards `annotate`."""
    command = [sys.executable, "-m", "smallprint", "scan", inputs, "--out", lake, *options]
    start = time.monotonic()
    run = Watched(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=os.environ | variables)
    seconds, spent = {}, {}

    def close(stage: str) -> None:
        seconds[stage] = time.monotonic() - start - sum(seconds.values())
        spent[stage] = run.processor_seconds - sum(spent.values())
        peak = f"peak memory of all processes {run.take_peak() / 1e9:.1f} GB"
        print(f"{stage}: {seconds[stage]:.0f} s, {spent[stage]:.0f} processor seconds, {peak}", flush=True)

    for line in run.stderr:
        print(line, end="", file=sys.stderr)
        if ended := STAGE_END.match(line):
            close(ended[1])
    if run.wait():
        sys.exit("scan failed")
    close("report")
    return seconds


def describe(lake: Path, seconds: dict[str, float]) -> None:
    opened = smallprint.open_lake(lake)
    documents = opened.table("documents", columns=["text_id", "sha256", "template", "words"])
    distinct = {name: pc.count_distinct(documents[name]).as_py() for name in ("text_id", "sha256", "template")}
    print(f"{len(documents):,} documents in {sum(seconds.values()):.0f} s")
    print(f"    {len(documents) / seconds['clean']:.0f} cleaned a second")
    print(f"    {pc.mean(documents['words']).as_py():.0f} words each; distinct {distinct}")
    print(f"    {smallprint.status(lake).documents}")
    sizes = defaultdict(list)
    for file in opened.manifest.files:
        sizes["/".join(file.name.split("/")[:-1])].append(file.size / 1e6)
    for folder, own in sorted(sizes.items()):
        spread = f"least {min(own):.1f}, median {statistics.median(own):.1f}, most {max(own):.1f}"
        print(f"    {folder}: {len(own)} files, MB {spread}")


def time_default(corpus: Path, lake: Path) -> None:
    """On every 30th file, with all three tasks."""
    sample = lake.with_name("sample")
    for folder in (lake, sample):
        shutil.rmtree(folder, ignore_errors=True)
    sample.mkdir()
    for path in sorted(corpus.glob("[0-9]/*/*"))[::30]:
        shutil.copy(path, sample)
    print(f"The default model: {sum(timed_scan(sample, lake, ()).values()):.0f} s")


def main(data: Path, work: Path, every: int = 1, commit: str = "") -> None:
    work /= f"one-in-{every}"
    corpus, later, lake = work / "corpus", work / "later", work / "lake"
    if not (work / "corpora-done").exists():
        write_corpus(data, corpus, later, every)
        (work / "corpora-done").touch()
    for folder in (lake, work / "earlier-lake", corpus / "later"):
        shutil.rmtree(folder, ignore_errors=True)
    first = timed_scan(corpus, lake)
    describe(lake, first)
    if commit:
        before = sum(
            timed_scan(corpus, work / "earlier-lake", PYTHONPATH=str(unpack(commit, work / "release"))).values()
        )
        print(f"{commit} took {before:.0f} s, so this is {before / sum(first.values()):.2f} times as fast")
    shutil.copytree(later, corpus / "later")
    second = sum(timed_scan(corpus, lake).values())
    held = smallprint.status(lake).tables["documents"]
    print(f"Growing to {held:,} documents took {second:.0f} s, or {second / sum(first.values()):.1%} of the first scan")
    time_default(corpus, work / "default-lake")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:4]), *sys.argv[4:])
