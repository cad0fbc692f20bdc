"""How many removals, planted in real policies, `diff` reports.

Usage: python benchmarks/planted_removals.py DATA WORK [MODEL] [SPLIT]   (DATA holds c3pa)

For each policy and each right that most annotators found in it, a later capture lacks every segment that any of them
marked, and every other one with that right's key word. L7 and L8 are left out: they have no word of their own.
"""

import html
import re
import shutil
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

from smallprint.api.arguments import Options
from smallprint.jobs.check.job import described
from smallprint.jobs.datasets.c3pa import C3pa
from smallprint.jobs.diff.job import NotJudgedError, diff
from smallprint.lake.sources import find_sources

KEY_WORDS = {
    "L5": r"delet|eras",
    "L6": r"correct|rectif",
    "L9": r"\bsell|\bsold|\bsales?\b|\bopt.{0,80}(?:shar|target)",
    "L10": r"sensitive",
    "L11": r"discriminat|retaliat",
}
TAGS = {"heading": "h2", "item": "li"}


def as_page(segments) -> str:
    blocks = (list(block) for _, block in groupby(segments, lambda segment: segment.block))
    tagged = ((TAGS.get(block[0].kind, "p"), " ".join(each.text for each in block)) for block in blocks)
    return "<!doctype html>" + "\n".join(f"<{tag}>{html.escape(text)}</{tag}>" for tag, text in tagged)


def plant(data: Path, split: str, folder: Path) -> list[tuple[str, str]]:
    planted = []
    for policy in C3pa(data / "c3pa").policies(split):
        for mandate, key_word in KEY_WORDS.items():
            votes = policy.targets[:, policy.labels.index(mandate)]
            if votes.max() < 0.5:
                continue
            whole = [(each, vote) for each, vote in zip(policy.segments, votes, strict=True) if each.kind != "dialog"]
            kept = [each for each, vote in whole if not vote and not re.search(key_word, each.text, re.I)]
            site = folder / f"{policy.name.replace('/', '-')}-{mandate}"
            site.mkdir(parents=True)
            (site / "2024-01-01.html").write_text(as_page(each for each, _ in whole))
            (site / "2024-06-01.html").write_text(as_page(kept))
            planted.append((site.name, mandate))
    return planted


def main(data: str, work: str, model: str = "fast", split: str = "test") -> None:
    folder = Path(work, "planted")
    shutil.rmtree(folder, ignore_errors=True)
    planted = plant(Path(data), split, folder / "pages")
    options = Options(model=model, tasks="mandates")
    laws = options.laws()
    pages = [folder / "pages" / site / f"{day}.html" for site, _ in planted for day in ("2024-01-01", "2024-06-01")]
    documents = described(find_sources(pages), options.reading(), options.work(), threads=1)
    counts: dict[str, Counter[str | None]] = {name: Counter() for name in (*KEY_WORDS, "All")}
    for (_, mandate), before, after in zip(planted, documents, documents, strict=True):
        try:
            rows = diff((before.row, before.description), (after.row, after.description), laws)["mandates"]
        except NotJudgedError:
            rows = []
        change = next((row["change"] for row in rows if row["mandate"] == mandate), None)
        counts[mandate][change] += 1
        counts["All"][change] += 1
    for name, changes in counts.items():
        reported = changes["removed"] + changes["moved"] + changes["narrowed"]
        print(f"{name}: {reported} of {changes.total()}, {changes['moved']} of them as moved")


if __name__ == "__main__":
    main(*sys.argv[1:])
