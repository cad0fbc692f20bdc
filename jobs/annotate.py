"""Annotate, on a pool of Ray actors: tag the texts that the model has not read yet."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import pyarrow.compute as pc

from smallprint.cluster.machine import cores
from smallprint.jobs.engines import Engines
from smallprint.jobs.progress import progress, say
from smallprint.lake.files import DataFile, write_table
from smallprint.lake.schemas import ANNOTATED, DISCLOSURES, DOCUMENTS, MANDATES, TEXTS
from smallprint.lake.storage import Storage
from smallprint.lake.texts import read_texts
from smallprint.lake.writer import LakeWriter
from smallprint.models.folder import ModelFolder
from smallprint.udfs.segment import Segment
from smallprint.udfs.tagging.tagger import Tagger

TASK = "mandates"
_MOST_DEATHS = 3


@dataclass(frozen=True)
class Shard:
    file: str
    row_group: int
    text_ids: list[str]
    deaths: int = 0


def annotate(lake: LakeWriter, model: ModelFolder, engines: Engines) -> int:
    """Returns how many texts were read by this run."""
    if lake.manifest.model != model.id:
        about = {key: model.manifest.get(key) for key in ("name", "files", "recipe")} | {"scores": model.scores}
        lake.commit(model=model.id, explain={model.id: about}, outdates_findings=True)
    if failures := [file for file in lake.files(ANNOTATED) if file.provisional]:
        lake.commit(remove=failures, outdates_findings=True)
    actors = cores(engines.profile)
    shards = _pending(lake, actors, engines.profile.shard_texts)
    total = sum(len(shard.text_ids) for shard in shards)
    if shards:
        with engines.ray(), progress("annotate: texts", total) as advance:
            for shard, files in _on_actors(shards, lake.storage, model, actors):
                lake.commit(add=files, outdates_findings=True)
                advance(len(shard.text_ids))
    for table in (MANDATES, DISCLOSURES, ANNOTATED):
        lake.compact(table)
    failed = sum(file.rows for file in lake.files(ANNOTATED) if file.provisional)
    say(f"annotate: {total:,} texts read by {model.id}" + (f"; {failed:,} failed, see `annotated`" if failed else ""))
    return total


def _pending(lake: LakeWriter, actors: int, most_texts: int) -> list[Shard]:
    policies = lake.read(DOCUMENTS, ["text_id", "status"]).filter(pc.field("status") == "ok")["text_id"]
    done = lake.read(ANNOTATED, ["text_id", "task"]).filter(pc.field("task") == TASK)["text_id"]
    texts = lake.read(TEXTS, ["text_id", "file", "row_group"])
    texts = texts.filter(pc.and_not(pc.is_in(texts["text_id"], policies), pc.is_in(texts["text_id"], done)))
    size = min(most_texts, len(texts) // (4 * actors) + 1)
    groups = texts.group_by(["file", "row_group"], use_threads=False).aggregate([("text_id", "list")])
    return [
        Shard(group["file"], group["row_group"], group["text_id_list"][start : start + size])
        for group in groups.to_pylist()
        for start in range(0, len(group["text_id_list"]), size)
    ]


class Annotator:
    """An actor: loads its model once, then reads and writes the lake itself."""

    def __init__(self, storage: Storage, model: ModelFolder) -> None:
        self._storage, self._model = storage, model
        self._tagger = Tagger.load(model)

    def ready(self) -> None:
        """Returns once the model is loaded."""

    def annotate(self, shard: Shard) -> list[DataFile]:
        labels: list[dict[str, object]] = []
        disclosures: list[dict[str, object]] = []
        annotated: list[dict[str, object]] = []
        failures: dict[str, str] = {}
        for text_id, rows in read_texts(self._storage, shard.file, shard.row_group, shard.text_ids):
            try:
                tags = self._tagger.tag([Segment(*row) for row in rows])
            except Exception as error:
                failures[text_id] = f"{type(error).__name__}: {error}"[:300]
                continue
            key = {"text_id": text_id, "model": self._model.id, "task": TASK}
            labels += [key | label._asdict() for label in tags.labels]
            disclosures += [key | disclosure._asdict() for disclosure in tags.disclosures]
            annotated.append({**key, "outcome": "ok"})
        tables = ((MANDATES, labels), (DISCLOSURES, disclosures), (ANNOTATED, annotated))
        files = [file for table, rows in tables for file in write_table(self._storage, table, table.of(rows))]
        return files + _write_failures(self._storage, self._model, failures)


def _write_failures(storage: Storage, model: ModelFolder, reasons: dict[str, str]) -> list[DataFile]:
    rows: list[dict[str, object]] = [
        {"text_id": text_id, "task": TASK, "model": model.id, "outcome": "failed", "reason": reason}
        for text_id, reason in reasons.items()
    ]
    files = write_table(storage, ANNOTATED, ANNOTATED.of(rows))
    return [msgspec.structs.replace(file, provisional=True) for file in files]


def _on_actors(
    shards: list[Shard], storage: Storage, model: ModelFolder, most_actors: int
) -> Iterator[tuple[Shard, list[DataFile]]]:
    """A dead actor is replaced, and its shard is halved until the text that kills it stands alone."""
    import ray

    def start(count: int) -> list[Any]:
        started = [ray.remote(num_cpus=1)(Annotator).remote(storage, model) for _ in range(count)]
        # A model that does not load ends the run here, and is not blamed on a text.
        ray.get([actor.ready.remote() for actor in started])
        return started

    waiting = deque(shards)
    idle = start(max(min(most_actors, len(shards), int(ray.cluster_resources().get("CPU", 1))), 1))
    running: dict[Any, tuple[Any, Shard]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                actor, shard = idle.pop(), waiting.popleft()
                running[actor.annotate.remote(shard)] = actor, shard
            (finished,), _ = ray.wait(list(running))
            actor, shard = running.pop(finished)
            try:
                files = ray.get(finished)
            except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError):
                ray.kill(actor)
                idle += start(1)
                if (half := len(shard.text_ids) // 2) > 0:
                    waiting += (replace(shard, text_ids=ids) for ids in (shard.text_ids[:half], shard.text_ids[half:]))
                elif shard.deaths + 1 < _MOST_DEATHS:
                    waiting.append(replace(shard, deaths=shard.deaths + 1))
                else:
                    reason = f"its worker died {_MOST_DEATHS} times"
                    yield shard, _write_failures(storage, model, {shard.text_ids[0]: reason})
            else:
                idle.append(actor)
                yield shard, files
    finally:
        for actor in (*idle, *(actor for actor, _ in running.values())):
            ray.kill(actor)
