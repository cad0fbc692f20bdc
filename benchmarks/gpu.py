"""Times `annotate` on a GPU against the same machine's cores, and counts how often the two agree.

Usage: python benchmarks/gpu.py LAKE WORK   (LAKE is on disk, and has been cleaned but not annotated)
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import smallprint

CORES = len(os.sched_getaffinity(0))
# Everything but the encoder runs on an actor's core, so one actor cannot keep a GPU busy.
GPU_SHARES = (1, 1 / CORES)


def annotated(lake: Path, work: Path, share: float) -> dict[str, set[tuple]]:
    copy = shutil.copytree(lake, work / f"{share:g}")
    (work / "profile.toml").write_text(f"[gpu]\nper_actor = {share}\n")
    start = time.monotonic()
    command = [sys.executable, "-m", "smallprint", "annotate", copy, "--profile", work / "profile.toml"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    seconds, opened = time.monotonic() - start, smallprint.open_lake(copy)
    texts = len(set(opened.table("annotated")["text_id"].to_pylist()))
    print(f"gpu.per_actor = {share:g}: {texts:,} policies in {seconds:.1f} s, {texts / seconds:.1f} a second")
    keys = {"mandates": ["position", "label"], "practices": ["position", "label"], "flows": ["position", "verb"]}
    said = {
        name: {tuple(row.values()) for row in opened.table(name, columns=["text_id", *key]).to_pylist()}
        for name, key in keys.items()
    }
    disclosures = opened.table("disclosures").to_pylist()
    return said | {"verdicts": {(row["text_id"], row["label"], bool(row["evidence"])) for row in disclosures}}


def main(lake: Path, work: Path) -> None:
    shutil.rmtree(work, ignore_errors=True)
    print(f"{CORES} cores")
    on_cores = annotated(lake, work, 0)
    for share in GPU_SHARES:
        for name, rows in annotated(lake, work, share).items():
            shared = 2 * len(rows & on_cores[name]) / (len(rows) + len(on_cores[name]))
            print(f"    {name}: {len(rows):,} rows, F1 {shared:.3f} against the cores'")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2], "gpu"))
