"""Times `check` with the default model against that of an earlier commit, in turns and on one core. Linux only.

Usage: python benchmarks/release.py DATA WORK [PAGES] [COMMIT]   (DATA holds c3pa; run it in a full clone)

The time is the processor's. It counts loading the model, annotating and judging, but not starting Python or parsing.
"""

import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("cluster", "conf", "jobs", "lake", "models", "udfs")
TASKS = ("mandates,practices,flows", "mandates")
PAGES_A_TURN = 35
TIMED = """
import sys, time, smallprint
smallprint.check(sys.argv[2], tasks=sys.argv[1], model="fast")
start = time.process_time()
smallprint.check(sys.argv[2:], tasks=sys.argv[1], date="2023-06-01")
print(time.process_time() - start)
"""


def unpack(commit: str, work: Path) -> Path:
    """A folder from which that commit imports as `smallprint`."""
    package = work / "smallprint"
    shutil.rmtree(work, ignore_errors=True)
    package.mkdir(parents=True)
    for tree in ([f"{commit}:app"], [commit, *FOLDERS]):
        archive = subprocess.run(["git", "archive", *tree], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x", "-C", package], input=archive, check=True)
    return work.resolve()


def seconds(tasks: str, pages: list[Path], variables: dict[str, str]) -> float:
    return float(subprocess.check_output([sys.executable, "-c", TIMED, tasks, *pages], env=os.environ | variables))


def main(data: Path, work: Path, count: int = 350, commit: str = "1e430bf") -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    files = sorted(data.glob("c3pa/Htmls/*/*.html"))
    count = min(count, len(files))
    pages = [files[at * len(files) // count] for at in range(count)]
    sides = {commit: {"PYTHONPATH": str(unpack(commit, work / "release"))}, "now": {}}
    spent: Counter[tuple[str, str]] = Counter()
    for start in range(0, count, PAGES_A_TURN):
        for tasks in TASKS:
            for side, variables in sides.items():
                spent[tasks, side] += seconds(tasks, pages[start : start + PAGES_A_TURN], variables)
    for tasks in TASKS:
        before, now = (spent[tasks, side] / count for side in sides)
        print(f"{tasks}: {now:.2f} s a page, against {before:.2f} s at {commit}: {before / now:.2f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:4]), *sys.argv[4:])
