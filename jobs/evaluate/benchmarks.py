"""The labelled sets behind the docs' accuracy figures: what a tool is given of each, and how its output is scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.conf.language import readable_languages
from smallprint.jobs.datasets.c3pa import C3pa, is_c3pa
from smallprint.jobs.datasets.our_labels import LABELS, has_hash
from smallprint.jobs.datasets.splits import json_lines
from smallprint.jobs.evaluate.overlaps import score_actions, score_paragraphs, score_sharing, score_statements
from smallprint.jobs.evaluate.results import Figures, Result
from smallprint.jobs.evaluate.spans import score_spans
from smallprint.jobs.evaluate.terms import score_terms
from smallprint.jobs.evaluate.verdicts import score_policies


@dataclass(frozen=True)
class Part:
    """One split of a labelled set: the files that a tool is given, and their labels."""

    inputs: list[Path]
    labels: dict[str, Any]
    """By what names an item's result: its `id`, or the end of its `source`."""


@dataclass(frozen=True)
class Benchmark:
    dataset: str
    """The name by which `smallprint datasets` gets it."""
    read: Callable[[Path, str], Part | None]
    """From the data folder and a split. None if the folder lacks it."""
    scorer: Callable[[list[tuple[Any, Result]]], Figures]
    options: dict[str, Any]
    """Of `check`."""

    def score(self, part: Part, results: Sequence[Result], origin: str) -> Figures:
        """Match each labelled item to its result, and score them. `origin` names the results in errors."""
        named: dict[str, Result] = {}
        for result in results:
            folders = result.source.replace("\\", "/").split("/")
            names = (result.id, *("/".join(folders[-depth:]) for depth in (1, 2)))
            if name := next((name for name in names if name in part.labels), None):
                if name in named:
                    raise InputError(f"{origin} has two results for {name}.")
                named[name] = result
        if lacking := [name for name in part.labels if name not in named]:
            raise InputError(
                f"{origin} has no result for {len(lacking):,} of the {len(part.labels):,} items, such as {lacking[0]}. "
                "A result names a page by its `source`, and a row by its `id`."
            )
        return self.scorer([(labels, named[name]) for name, labels in part.labels.items()])


def _policies(name: str, data: Path, split: str) -> Part | None:
    path = data / name / f"{split}.jsonl"
    pages = {data / name / row["file"]: row for row in json_lines(path)} if path.is_file() else {}
    return Part(list(pages), {page.name: row for page, row in pages.items()}) if pages else None


def _c3pa(data: Path, split: str) -> Part | None:
    if not is_c3pa(data / "c3pa"):
        return None
    c3pa = C3pa(data / "c3pa")
    marked = {f"{name}.html": (c3pa.page(name), list(c3pa.annotators(name).values())) for name in c3pa.names(split)}
    return Part([page for page, _ in marked.values()], marked) if marked else None


def _rows(pattern: str, data: Path, split: str) -> Part | None:
    path = data / pattern.format(split)
    return Part([path], {row["id"]: row for row in json_lines(path)}) if path.is_file() else None


def _sharing(data: Path, split: str) -> Part | None:
    rows = [row for row in json_lines(LABELS / "sharing-policies.jsonl") if row["split"] == split]
    pages = {data / row["origin"]: row for row in rows if (data / row["origin"]).is_file()}
    return Part(list(pages), {page.name: row for page, row in pages.items()}) if pages else None


def _language(code: str, data: Path, split: str) -> Part | None:
    path = LABELS / "languages" / code / f"{split}.jsonl"
    rows = json_lines(path) if path.is_file() else ()
    pages = {data / row["origin"]: row for row in rows if has_hash(data / row["origin"], row["sha256"])}
    return Part(list(pages), {page.name: row for page, row in pages.items()}) if pages else None


def _terms(data: Path, split: str) -> Part | None:
    rows = [row for row in json_lines(LABELS / "terms.jsonl") if row["split"] == split]
    pages = {data / row["origin"]: row for row in rows if has_hash(data / row["origin"], row["sha256"])}
    return Part(list(pages), {"/".join(page.parts[-2:]): row for page, row in pages.items()}) if pages else None


_VERDICTS = {"tasks": "mandates", "date": "2025-06-01"}
_FLOWS = {"tasks": "flows", "assume_policy": True}
BENCHMARKS = {
    "ordinary": Benchmark("ordinary", partial(_policies, "ordinary"), score_policies, _VERDICTS),
    "gdpr-apps": Benchmark("gdpr-apps", partial(_policies, "gdpr-apps"), score_policies, _VERDICTS),
    **{
        code: Benchmark("languages", partial(_language, code), partial(score_policies, is_english=False), _VERDICTS)
        for code in readable_languages()
    },
    "c3pa": Benchmark("c3pa", _c3pa, score_spans, {"tasks": "mandates", "date": "2023-06-01"}),
    "opp115": Benchmark(
        "opp115-split",
        partial(_rows, "opp115/majority-{}.jsonl"),
        score_paragraphs,
        {"tasks": "practices", "assume_policy": True},
    ),
    "policyie": Benchmark("policyie", partial(_rows, "flows/policyie-{}.jsonl"), score_statements, _FLOWS),
    "gkc": Benchmark("gkc", partial(_rows, "flows/gkc-{}.jsonl"), score_statements, _FLOWS),
    "piextract": Benchmark("piextract", partial(_rows, "piextract/{}.jsonl"), score_actions, _FLOWS),
    "terms": Benchmark("labels", _terms, score_terms, _VERDICTS),
    "sharing": Benchmark("ordinary", _sharing, score_sharing, _FLOWS),
}


def read_parts(names: Sequence[str], data: Path, split: str) -> tuple[dict[str, Part], str]:
    """Return the split of each named set that `data` has, and a sentence about any that it lacks."""
    parts = {name: BENCHMARKS[name].read(data, split) for name in names}
    lacking = [name for name, part in parts.items() if not part]
    cure = f"`smallprint datasets {','.join(dict.fromkeys(BENCHMARKS[name].dataset for name in lacking))} --to {data}`"
    message = f"{data} has no {split} split of {', '.join(lacking)}. {cure} gets what there is." if lacking else ""
    return {name: part for name, part in parts.items() if part}, message
