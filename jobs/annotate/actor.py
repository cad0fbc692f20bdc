"""An actor: loads its model once, then reads and writes the lake itself."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from smallprint.cluster.machine import collect_garbage_seldom
from smallprint.conf.errors import SmallprintError
from smallprint.conf.language import NOT_ASSESSED, not_read_in, readable_languages
from smallprint.conf.profile import Gpu
from smallprint.lake.files import DataFile, write_table
from smallprint.lake.row_writer import Block, Rows, write_tables
from smallprint.lake.schemas import ANNOTATED, OUTPUT_OF, Table
from smallprint.lake.storage import Storage
from smallprint.lake.texts import TextGroup
from smallprint.models.folder import ModelFolder
from smallprint.models.work import Work
from smallprint.udfs.reader import Annotation, Reader
from smallprint.udfs.text.segment import Segment, as_segments

_SEGMENTS_A_CALL = 4000
"""About 16 policies: enough to fill a GPU and to share each model's overhead, and few enough for a CPU's cache."""


@dataclass(frozen=True)
class Shard:
    """Some texts of one row group, the tasks due on them, and how often a worker has died on them."""

    file: str
    row_group: int
    text_ids: list[str]
    tasks: tuple[str, ...]
    deaths: int = 0


class Annotator:
    def __init__(self, storage: Storage, work: Work, gpu: Gpu) -> None:
        self._storage, self._work, self._gpu = storage, work, gpu
        self._ids = work.ids

    def load(self, files: dict[str, bytes]) -> None:
        """Load the model from its files' contents. They come through Ray, since nodes need not share a disk."""
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            work, runtime = replace(self._work, model=ModelFolder.open(Path(folder))), None
            if self._gpu.per_actor and work.model.manifest.get("encoder"):
                from smallprint.models.runtimes.on_gpu import TorchEncoder

                runtime = TorchEncoder(work.model, device=self._gpu.device, batch_tokens=self._gpu.batch_tokens)
            self._reader = Reader(work, runtime=runtime)
        collect_garbage_seldom()

    def annotate(self, shard: Shard) -> list[DataFile]:
        """Annotate the shard's texts and write their rows. Return the files, for the driver to commit."""
        failures: dict[str, str] = {}
        files = write_tables(self._storage, self._rows(shard, failures))
        return files + write_failures(self._storage, {task: self._ids[task] for task in shard.tasks}, failures)

    def _rows(self, shard: Shard, failures: dict[str, str]) -> Iterator[tuple[Table, Rows]]:
        """Yield the shard's rows, each with its table. A text that the model fails on goes into `failures`."""
        group = TextGroup(self._storage, shard.file, shard.row_group)
        for text_ids in group.batches(shard.text_ids, _SEGMENTS_A_CALL):
            texts = [(text_id, as_segments(group.rows(text_id))) for text_id in text_ids]
            for text_id, result in self._read(texts, shard.tasks, group.language):
                if isinstance(result, str):
                    failures[text_id] = result
                    continue
                for task in shard.tasks:
                    key = {"text_id": text_id, "model": self._ids[task], "task": task}
                    if task != "mandates" and group.language in readable_languages():
                        yield ANNOTATED, key | unread_in(group.language)
                        continue
                    yield ANNOTATED, key | {"outcome": "ok"}
                    found = zip(OUTPUT_OF[task], _found(result, task), strict=True)
                    yield from ((table, Block.of(key, rows)) for table, rows in found if rows)

    def _read(
        self, texts: list[tuple[str, list[Segment]]], tasks: Sequence[str], language: str
    ) -> Iterator[tuple[str, Annotation | str]]:
        """Yield each text's id with its annotation, or with the reason why the model failed on it."""
        try:
            results = list(self._reader.read_all([segments for _, segments in texts], tasks, language))
        except SmallprintError:
            raise
        except Exception as error:
            if len(texts) == 1:
                yield texts[0][0], f"{type(error).__name__}: {error}"[:300]
            else:
                yield from (result for text in texts for result in self._read([text], tasks, language))
        else:
            yield from zip((text_id for text_id, _ in texts), results, strict=True)


def _found(annotation: Annotation, task: str) -> Sequence[Sequence[Any] | None]:
    """Return one task's part of an annotation: the rows of each of its tables in `OUTPUT_OF`."""
    if task == "mandates":
        text = annotation.description
        assert text
        return annotation.tags, text.statements, text.disclosures + text.facts
    if task == "practices":
        return (annotation.practices,)
    return annotation.flows, annotation.sharing, annotation.contradictions, annotation.third_parties


def unread_in(language: str) -> dict[str, object]:
    """Return the columns of `annotated` for a task that has no model in a text's language."""
    return {"outcome": NOT_ASSESSED, "reason": not_read_in(language)}


def write_failures(storage: Storage, models: dict[str, str], reasons: dict[str, str]) -> list[DataFile]:
    """Write provisional rows of `annotated` for texts that failed. `models` is by task, and `reasons` by text id."""
    rows: list[dict[str, object]] = [
        {"text_id": text_id, "task": task, "model": model, "outcome": "failed", "reason": reason}
        for task, model in models.items()
        for text_id, reason in reasons.items()
    ]
    files = write_table(storage, ANNOTATED, ANNOTATED.of(rows))
    return [msgspec.structs.replace(file, provisional=True) for file in files]
