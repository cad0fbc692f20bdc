"""Scores each method of finding flows, by parameter, by word and by phrase."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.jobs.datasets.tasks import read_sets
from smallprint.jobs.evaluate.scores import flows_of, is_scored
from smallprint.jobs.runtime.progress import say
from smallprint.models.folder import ModelFolder
from smallprint.models.work import Work
from smallprint.udfs.annotate.sharing.aspects import SharingExample
from smallprint.udfs.evaluate.flows import score_flows
from smallprint.udfs.evaluate.sharing import score_directions
from smallprint.udfs.reader import Reader

_RATES = ("flows_where_none", "negation_found", "negation_invented")


def evaluate_flows(
    data: Path,
    split: str,
    model: ModelFolder,
    methods: Sequence[str],
    *,
    qa_model: str,
    srl_archive: str | None,
    threads: int,
) -> Iterator[dict[str, Any]]:
    """Yield a row of scores for each set, method and parameter. The row `mean` also has rates for whole examples."""
    held_out = {name: splits.held_out().get(split) for name, splits in read_sets("flows", data).items()}
    sets = {name: items for name, items in held_out.items() if items and is_scored(items)}
    if not sets:
        raise InputError(f"{data} has no {split} statements. Of a CoNLL file, every fifth sentence is dev.")
    finders: dict[str, Callable[[str], list[dict[str, Any]]]] = {}
    for method in methods:
        if method == "qa":
            from smallprint.udfs.annotate.flows.by_questions import Questioner

            finders[method] = Questioner(qa_model, threads=threads).flows
        else:
            work = Work.of(model, "flows", method, srl_archive if "srl" in method else None)
            finders[method] = partial(flows_of, Reader(work, threads=threads))
    for method, find in finders.items():
        say(f"evaluate: {method}")
        for name, statements in sets.items():
            key = {"set": name, "method": method}
            if isinstance(statements[0], SharingExample):
                yield from _direction_rows(key, find, statements) if method != "qa" else ()
                continue
            # Questions always get an answer, so there is no point in asking them where no flow is.
            asked = [each for each in statements if each.has_flow or method != "qa"]
            scores = score_flows(find, asked)
            for parameter in scores["by_word"]:
                figures = {
                    f"{unit}_{k}": v for unit in ("word", "phrase") for k, v in scores[f"by_{unit}"][parameter].items()
                }
                yield key | {"parameter": parameter} | figures
            if asked:
                yield (
                    key
                    | {"parameter": "mean"}
                    | {k: scores[k] for k in ("word_f1", "phrase_f1", *_RATES) if k in scores}
                )


def _direction_rows(
    key: dict[str, str], find: Callable[[str], list[dict[str, Any]]], passages: Sequence[SharingExample]
) -> Iterator[dict[str, Any]]:
    scores = score_directions(find, passages)
    for direction, figures in scores["by_word"].items():
        yield key | {"parameter": direction} | {f"word_{name}": value for name, value in figures.items()}
    yield key | {"parameter": "mean", "word_f1": scores["word_f1"]}
