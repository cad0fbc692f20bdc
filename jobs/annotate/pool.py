"""Hands shards to actors, and outlives the actors and nodes that die."""

import importlib.util
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from smallprint.cluster.allocation import wait_until
from smallprint.conf.errors import EngineError
from smallprint.conf.profile import Profile
from smallprint.jobs.annotate.actor import Annotator, Shard, write_failures
from smallprint.lake.files import DataFile
from smallprint.lake.storage import Storage
from smallprint.models.folder import MANIFEST
from smallprint.models.work import Work

_MOST_DEATHS = 3


def actor_count(profile: Profile) -> int:
    """Return the profile's number of actors, or else as many as the cluster's CPUs or GPUs can hold."""
    import ray

    def fitting() -> int:
        share = profile.gpu.per_actor
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        # Shares of two GPUs do not add up to one actor's.
        by_gpu = [int(node.get("GPU", 0)) * int(1 / share + 1e-6) if share else node.get("CPU", 0) for node in nodes]
        return int(sum(min(node.get("CPU", 0), most) for node, most in zip(nodes, by_gpu, strict=True)))

    if profile.gpu.per_actor and not all(map(importlib.util.find_spec, ("torch", "transformers", "onnx"))):
        raise EngineError("The profile asks for a GPU, which needs torch. Run `pip install '.[gpu]'` in the checkout.")
    problem = f"Ray has no node with a {'GPU, and the profile sets gpu.per_actor' if profile.gpu.per_actor else 'CPU'}."
    if not profile.ray.address and not fitting():
        raise EngineError(problem)
    # With a number of actors given, a cluster that scales on demand may start from nothing.
    if not profile.ray.actors:
        wait_until(fitting, profile.wait_seconds, lambda: problem)
    return profile.ray.actors or fitting()


def on_actors(
    shards: list[Shard], storage: Storage, work: Work, profile: Profile, most_actors: int
) -> Iterator[tuple[Shard, list[DataFile]]]:
    """Yield each shard with its files. A dead actor is replaced, and its shard halved until the fatal text is alone."""
    import ray

    names = (MANIFEST, *work.model.manifest["files"])
    model = ray.put({name: (work.model.path / name).read_bytes() for name in names})
    actor_class = ray.remote(num_cpus=1, num_gpus=profile.gpu.per_actor, scheduling_strategy="SPREAD")(Annotator)
    waiting = deque(shards)
    idle: list[Any] = []
    # An actor with no shard is still loading its model, or waiting for a place.
    running: dict[Any, tuple[Any, Shard | None]] = {}

    def start() -> None:
        actor = actor_class.remote(storage, work, profile.gpu)
        running[actor.load.remote(model)] = actor, None

    def hand_out() -> None:
        while waiting and idle:
            actor, shard = idle.pop(), waiting.popleft()
            running[actor.annotate.remote(shard)] = actor, shard

    failed_starts, last_busy = 0, time.monotonic()
    try:
        for _ in range(actors := min(most_actors, len(shards))):
            start()
        while (is_busy := any(shard for _, shard in running.values())) or waiting:
            ready, _ = ray.wait(list(running), timeout=1)
            last_busy = time.monotonic() if is_busy else last_busy
            if not ready:
                if time.monotonic() - last_busy > profile.wait_seconds:
                    raise EngineError(
                        f"Ray found no place for an actor in {profile.wait_seconds} seconds (wait_seconds)."
                    )
                continue
            actor, shard = running.pop(ready[0])
            try:
                files = ray.get(ready[0])
                idle.append(actor)
                failed_starts = 0
            except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError, ray.exceptions.ObjectLostError):
                ray.kill(actor)
                # A model that kills every actor is not blamed on a text.
                if not shard and (failed_starts := failed_starts + 1) >= _MOST_DEATHS * actors:
                    raise
                start()
                files = _after_death(shard, waiting, storage, work) if shard else None
            hand_out()
            if shard and files is not None:
                yield shard, files
    finally:
        for actor in (*idle, *(actor for actor, _ in running.values())):
            ray.kill(actor)


def _after_death(shard: Shard, waiting: deque[Shard], storage: Storage, work: Work) -> list[DataFile] | None:
    if half := len(shard.text_ids) // 2:
        waiting += (replace(shard, text_ids=ids) for ids in (shard.text_ids[:half], shard.text_ids[half:]))
    elif shard.deaths + 1 < _MOST_DEATHS:
        waiting.append(replace(shard, deaths=shard.deaths + 1))
    else:
        reasons = {shard.text_ids[0]: f"its worker died {_MOST_DEATHS} times"}
        return write_failures(storage, {task: work.ids[task] for task in shard.tasks}, reasons)
    return None
