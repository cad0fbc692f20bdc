"""This machine's cores, and the environment and garbage collection of the processes that a run starts."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from smallprint.cluster.allocation import node_cpus
from smallprint.conf.profile import Profile


def cores(profile: Profile) -> int:
    """Return how many cores a run may use: the profile's number, or else all that the system and Slurm allow."""
    if profile.cores:
        return profile.cores
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, node_cpus() or usable)


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set variables for the processes started inside, and leave the caller's own as they were."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def collect_garbage_seldom() -> None:
    """Make Python's garbage collector run less often, for the rest of a worker process's life.

    A text is thousands of small objects, which the collector would otherwise walk many times.
    """
    gc.set_threshold(50_000, 20, 20)


@contextmanager
def seldom_collecting_garbage() -> Iterator[None]:
    """Collect garbage less often within the `with` block, for work that may run in the user's own process."""
    before = gc.get_threshold()
    collect_garbage_seldom()
    try:
        yield
    finally:
        gc.set_threshold(*before)


ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
"""For workers: there is one a core already."""
