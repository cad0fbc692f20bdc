"""Reads the passages that are labelled with which data goes to which receiver: real ones, and written ones."""

from collections.abc import Iterator
from pathlib import Path

from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.sharing import PASSAGE_LABELS, words_hash
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.annotate.sharing.aspects import LinkedText
from smallprint.udfs.text.segment import as_segments

_REAL, _WRITTEN = (PASSAGE_LABELS.with_name(name) for name in ("links.jsonl", "written-links.jsonl"))


def read_links(data: Path) -> Iterator[LinkedText]:
    """Yield the labelled texts. A real one ends at its last labelled passage, since no candidate comes later."""
    for page in json_lines(_REAL):
        segments, links = page_segments(data / page["origin"]), {}
        hashes = [words_hash(segment.text) for segment in segments]
        for position, words, triples in page["passages"]:
            if places := [at for at, each in enumerate(hashes) if each == words]:
                links[min(places, key=lambda at: abs(at - position))] = _stances(triples)
        if links:
            yield LinkedText(False, segments[: max(links) + 1], links)
    for text in json_lines(_WRITTEN):
        links = {position: _stances(triples) for position, triples in text["passages"]}
        yield LinkedText(True, as_segments(map(tuple, text["segments"])), links)


def _stances(triples: list[list[str]]) -> dict[tuple[str, str], str]:
    return {(category, kind): stance for category, kind, stance in triples}
