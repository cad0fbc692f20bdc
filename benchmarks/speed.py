"""Times smallprint against the papers' pipeline, on C3PA's pages and on the same core. Linux only.

Usage: python benchmarks/speed.py DATA WORK [PAGES]   (DATA holds c3pa)

Each stage is a new process, with its start-up counted and nothing cached. The baseline is sampled between them, so
that a machine whose speed drifts is fair to both.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bare import Bare, matrix_rate
from baseline import Baseline
from tokenizers import Tokenizer
from watched import Watched

import smallprint
from smallprint.conf.lexicon import load_lexicon
from smallprint.models.folder import TOKENIZER, ModelFolder
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.roles.labeller import RoleLabeller
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Sentence

CORES = sorted(os.sched_getaffinity(0))
BASELINE_SAMPLES = 5


@contextmanager
def on_cores(number: int) -> Iterator[None]:
    os.sched_setaffinity(0, CORES[:number])
    yield
    os.sched_setaffinity(0, CORES)


def timed(name: str, cores: int, *arguments: object) -> float:
    with on_cores(cores):
        start = time.monotonic()
        command = [sys.executable, "-m", "smallprint", *map(str, arguments)]
        run = Watched(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        errors = run.communicate()[1]
        seconds = time.monotonic() - start
    if run.returncode:
        sys.exit(errors)
    print(f"{name}: {seconds:.1f} s on {cores} cores, peak memory of all processes {run.take_peak() / 1e9:.1f} GB")
    return seconds


def policies_in(lake: Path) -> list[list[Segment]]:
    opened = smallprint.open_lake(lake)
    texts = {row["text_id"]: [] for row in opened.table("documents").to_pylist() if row["status"] == "ok"}
    for row in opened.table("segments").to_pylist():
        texts.get(row["text_id"], []).append(Segment(*(row[name] for name in Segment._fields)))
    return list(texts.values())


def baseline_for(model: ModelFolder, policies: list[list[Segment]]) -> Baseline:
    """A word of the lexicon counts only where it is a verb, which "use" and "access" often are not."""
    lexicon, labeller = Glossary(load_lexicon()).lemma_of, RoleLabeller(model, Encoder(model))

    def verbs_in(text: str) -> int:
        sentence = Sentence(text)
        if lexicon.keys().isdisjoint(sentence.lower):
            return 0
        return sum(sentence.lower[at] in lexicon for at in labeller.verbs(sentence))

    texts = [segment.text for segments in policies for segment in segments if segment.kind != "dialog"]
    return Baseline(Tokenizer.from_file(str(model.path / TOKENIZER)), texts, verbs_in)


def main(data: Path, work: Path, pages: int) -> None:
    shutil.rmtree(work, ignore_errors=True)
    files, lake = sorted(data.glob("c3pa/Htmls/*/*.html")), work / "lake"
    pages = min(pages, len(files))
    files = [files[at * len(files) // pages] for at in range(pages)]
    seconds = {"clean": timed("clean", 1, "clean", *files, "--out", lake)}
    model, policies = ModelFolder.open("default"), policies_in(lake)
    words = sum(len(segment.text.split()) for segments in policies for segment in segments) / len(policies)
    print(f"{len(policies)} distinct policies of {words:.0f} words on average, read by {model.id}")
    baseline, bare = baseline_for(model, policies), Bare(model)

    def between(turn: int) -> None:
        with on_cores(1):
            baseline.sample(turn, BASELINE_SAMPLES)
            bare.read(policies[turn::BASELINE_SAMPLES])

    def annotate(name: str, cores: int, *options: str) -> float:
        return timed(name, cores, "annotate", shutil.copytree(lake, work / name), *options)

    between(0)
    seconds["annotate"] = annotate("annotate", 1)
    between(1)
    two_actors = annotate("two actors", 2)
    between(2)
    mandates = annotate("mandates alone", 1, "--tasks", "mandates")
    between(3)
    seconds |= {stage: timed(stage, 1, stage, work / "annotate") for stage in ("audit", "report")}
    between(4)

    theirs = baseline.seconds()
    rows = {f"baseline, {task}": own for task, own in theirs.items()} | {"baseline": sum(theirs.values())}
    rows |= seconds | {"end to end": sum(seconds.values()), "mandates alone": mandates, "bare model": bare.seconds}
    print("Policies a core-second", *(f"{name}: {len(policies) / own:.4g}" for name, own in rows.items()), sep="\n    ")
    print(f"The baseline was timed on {baseline.share_timed():.1%} of its tokens")
    print(f"All three tasks: {rows['baseline'] / seconds['annotate']:.1f} times the baseline")
    print(f"Mandates alone: {theirs['mandates'] / mandates:.1f} times DistilBERT")
    print(f"Through Ray: {bare.seconds / seconds['annotate']:.0%} of the bare model")
    print(f"Two actors: {seconds['annotate'] / two_actors:.2f} times one")
    one, two = matrix_rate(1), matrix_rate(2)
    print(f"int8 products: {one / 1e9:.0f} billion operations a second on one core, {two / one:.2f} times on two")
    share = bare.encoder_seconds / bare.seconds
    print(f"The encoder: {share:.0%} of the bare model's time, at {bare.rate / one:.0%} of that rate")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2], "speed"), int(sys.argv[3]) if len(sys.argv) > 3 else 350)
