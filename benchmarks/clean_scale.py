"""Times `smallprint clean` on 30,000 and 300,000 documents, and watches its memory.

Usage: python benchmarks/clean_scale.py DATA WORK   (DATA holds history and web; WORK needs 15 GB)

The 42,000 pages of those two sets are real. The rest are recombined from their sections, and are no real policies.
"""

import contextlib
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import psutil
import pyarrow.compute as pc

import smallprint

DOCUMENTS = 300_000
SECTION_LINES = 8


def write_corpus(data: Path, corpus: Path) -> None:
    """Ten folders with the same mix, so that one of them is the small corpus."""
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
    for number in range(DOCUMENTS):
        source, suffix, first_line, count = shapes[number % len(real)]
        if number < len(real):
            content = real[number].read_bytes()
        else:
            content = first_line + b"".join(chance.choices(pools[source], k=max(count, 3)))
        folder = corpus / str(number % 10) / str(number // 10_000)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}{suffix}").write_bytes(content)


def timed_clean(inputs: Path, lake: Path) -> float:
    shutil.rmtree(lake, ignore_errors=True)
    start, peak = time.monotonic(), 0
    run = psutil.Popen([sys.executable, "-m", "smallprint", "clean", inputs, "--out", lake], stdout=subprocess.DEVNULL)
    while run.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(process.memory_info().rss for process in (run, *run.children(recursive=True))))
        time.sleep(0.5)
    seconds = time.monotonic() - start
    if run.returncode:
        sys.exit("clean failed")
    opened = smallprint.open_lake(lake)
    documents = opened.table("documents", columns=["text_id", "sha256", "template"])
    distinct = {name: pc.count_distinct(documents[name]).as_py() for name in documents.column_names}
    print(f"{len(documents):,} documents in {seconds:.0f} s: {len(documents) / seconds:.0f} a second")
    print(f"    peak memory of all processes {peak / 1e9:.1f} GB; distinct {distinct}")
    print(f"    {smallprint.status(lake).documents}")
    sizes = defaultdict(list)
    for file in opened.manifest.files:
        sizes["/".join(file.name.split("/")[:-1])].append(file.size / 1e6)
    for folder, own in sorted(sizes.items()):
        spread = f"least {min(own):.1f}, median {statistics.median(own):.1f}, most {max(own):.1f}"
        print(f"    {folder}: {len(own)} files, MB {spread}")
    return seconds


def main(data: Path, work: Path) -> None:
    corpus = work / "corpus"
    if not (work / "corpus-done").exists():
        write_corpus(data, corpus)
        (work / "corpus-done").touch()
    small = timed_clean(corpus / "0", work / "small-lake")
    print(f"Ten times the documents take {timed_clean(corpus, work / 'lake') / small:.1f} times as long")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
