"""Reads the project's labels of stance and scope: those of real pages, and fictional passages."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from smallprint.conf.language import ENGLISH
from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.model_labelled import find_passages
from smallprint.jobs.datasets.our_labels import has_hash
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.annotate.stances import in_context
from smallprint.udfs.learn.fit_scope import ScopedText
from smallprint.udfs.learn.stance_examples import StanceExamples, from_marks
from smallprint.udfs.statements.scope import Limit, Scope
from smallprint.udfs.text.segment import Segment, as_segments

_STANCES, _WRITTEN_STANCES = "stances.jsonl", "written-stances.jsonl"
_SCOPES, _WRITTEN_SCOPES = "labels/scopes.jsonl", "labels/written-scopes.jsonl"


def read_stances(data: Path, topics: Sequence[str]) -> StanceExamples:
    """Return the English passages that were labelled for stance."""
    return read_marks(data, data / "labels", topics, ENGLISH)


def read_marks(data: Path, folder: Path, topics: Sequence[str], language: str) -> StanceExamples:
    """Return the real and the fictional passages of a folder of labels. Its first line says what no mark means."""
    about, *pages = json_lines(folder / _STANCES)
    marked = []
    for page, segments, places in located(data, pages, language):
        passages = in_context(segments)
        marked += [(passages[at], marks) for place, marks in zip(places, page["stances"], strict=True) for at in place]
    for row in json_lines(folder / _WRITTEN_STANCES):
        marked.append((Segment(row["text"], row["context"], "paragraph", 0), row["stances"]))
    return from_marks(marked, about["unmarked"], topics)


def located(
    data: Path, pages: Sequence[Any], language: str = ENGLISH
) -> Iterator[tuple[Any, list[Segment], list[list[int]]]]:
    """Yield each page that `data` holds in the labelled version, with its segments and the places of its passages."""
    for page in pages:
        if has_hash(data / page["origin"], page["sha256"]):
            segments = page_segments(data / page["origin"], language)
            yield page, segments, find_passages(page["passages"], segments)


def read_scopes(data: Path) -> Iterator[ScopedText]:
    """Yield the pages and the fictional excerpts in which it was labelled whom each part is for."""
    for page, segments, places in located(data, json_lines(data / _SCOPES)):
        if all(places):
            at = [place[0] for place in places]
            limits = [Limit(at[each["first"]], at[each["last"]] + 1, _scope(each)) for each in page["limits"]]
            ends = [at[each["next"]] if "next" in each else len(segments) for each in page["limits"]]
            unread = {gap for limit, end in zip(limits, ends, strict=True) for gap in range(limit.end, end)}
            yield ScopedText(segments, sorted(limits), unread, set())
    for row in json_lines(data / _WRITTEN_SCOPES):
        limits = [Limit(each["first"], each["last"] + 1, _scope(each)) for each in row["limits"]]
        looking_back = {each["first"] for each in row["limits"] if each.get("back")}
        yield ScopedText(as_segments(map(tuple, row["segments"])), sorted(limits), set(), looking_back)


def _scope(limit: Any) -> Scope:
    return Scope(tuple(limit.get("for", ())), tuple(limit.get("except", ())))
