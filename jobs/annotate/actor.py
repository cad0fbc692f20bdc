"""An actor: loads its model once, then reads and writes the lake itself."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from smallprint.cluster.machine import collect_garbage_seldom
from smallprint.conf.errors import SmallprintError
from smallprint.conf.language import NOT_ASSESSED, not_read_in, readable_languages
from smallprint.conf.profile import Gpu
from smallprint.lake.files import DataFile, write_table
from smallprint.lake.schemas import ANNOTATED, PUBLIC, Table
from smallprint.lake.storage import Storage
from smallprint.lake.texts import TextGroup
from smallprint.models.folder import ModelFolder
from smallprint.models.work import Work
from smallprint.udfs.reader import Annotation, Reader
from smallprint.udfs.text.segment import Segment, as_segments

_SEGMENTS_A_CALL = 4000
"""About 16 policies: enough to fill a GPU and to share each model's overhead, and few enough for a CPU's cache."""

Rows = Sequence[Any]
"""A text's rows of one table, without their keys: all dicts, or all named tuples."""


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
        group = TextGroup(self._storage, shard.file, shard.row_group)
        rows: dict[tuple[str, str], dict[str, Rows]] = {}
        failures: dict[str, str] = {}
        for text_ids in group.batches(shard.text_ids, _SEGMENTS_A_CALL):
            texts = [(text_id, as_segments(group.rows(text_id))) for text_id in text_ids]
            for text_id, result in self._read(texts, shard.tasks, group.language):
                if isinstance(result, str):
                    failures[text_id] = result
                    continue
                for task in shard.tasks:
                    for name, own in _rows(result, task, group.language).items():
                        rows.setdefault((name, task), {})[text_id] = own
        files = []
        for (name, task), by_text in rows.items():
            files += write_table(self._storage, PUBLIC[name], _as_arrow(PUBLIC[name], by_text, self._ids[task], task))
        return files + write_failures(self._storage, {task: self._ids[task] for task in shard.tasks}, failures)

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


def _rows(annotation: Annotation, task: str, language: str) -> dict[str, Rows]:
    """Return one task's part of an annotation as rows, by the name of their table."""
    rows: dict[str, Rows] = {ANNOTATED.name: [{"outcome": "ok"}]}
    if task == "mandates":
        text = annotation.description
        assert text
        made = text.disclosures + text.facts
        return rows | {"mandates": annotation.tags, "statements": text.statements, "disclosures": made}
    if language in readable_languages():
        return {ANNOTATED.name: [unread_in(language)]}
    if task == "practices":
        return rows | {"practices": annotation.practices}
    return rows | {
        "flows": annotation.flows,
        "sharing": annotation.sharing or [],
        "contradictions": annotation.contradictions or [],
        "third_parties": annotation.third_parties,
    }


def _as_arrow(table: Table, by_text: dict[str, Rows], model: str, task: str) -> pa.Table:
    """Return the texts' rows with their keys. Arrow reads each row as it is, and the keys are added as columns."""
    rows = [row for own in by_text.values() for row in own]
    keys = {
        "text_id": pa.array(by_text, pa.string()).take(np.repeat(range(len(by_text)), [*map(len, by_text.values())])),
        "model": pa.repeat(model, len(rows)),
        "task": pa.repeat(task, len(rows)),
    }
    others = [name for name in table.schema.names if name not in keys]
    names = getattr(rows[0], "_fields", others) if rows else others
    columns = pa.array(rows, pa.struct(map(table.schema.field, names))).flatten()
    return pa.table(keys | dict(zip(names, columns, strict=True)))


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
