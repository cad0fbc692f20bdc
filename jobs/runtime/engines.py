"""The engines of one run. Each starts only when a stage has work for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING, TypeVar

from smallprint.cluster.machine import cores
from smallprint.cluster.ray import ray_session
from smallprint.conf.profile import Profile

if TYPE_CHECKING:
    from pyspark import SparkContext

    from smallprint.lake.files import DataFile

Shard = TypeVar("Shard")
Result = TypeVar("Result")
_QUICK_BYTES = 32_000_000
_QUICK_ROWS = 3_000_000


def are_quick(files: Sequence["DataFile"]) -> bool:
    """To copy, in the time that Spark takes to start."""
    return sum(file.size for file in files) < _QUICK_BYTES and sum(file.rows for file in files) < _QUICK_ROWS


class Engines(ExitStack):
    def __init__(self, profile: Profile, *, verbose: bool = False) -> None:
        super().__init__()
        self.profile, self.verbose = profile, verbose
        self._spark: SparkContext | None = None
        self._task_cores = 1

    def spark(self, *, task_cores: int = 1) -> "SparkContext":
        """Stays up, idle, between `clean` and `audit`: that is cheaper than a second start."""
        from smallprint.cluster.spark import spark_context

        if task_cores != self._task_cores:  # It is fixed for a session.
            self.close()
            self._task_cores = task_cores
        self._spark = self._spark or self.enter_context(
            spark_context(self.profile, verbose=self.verbose, task_cores=task_cores)
        )
        return self._spark

    def each(
        self, work: Callable[[Shard], Result], shards: Sequence[Shard], *, is_quick: bool
    ) -> Iterator[tuple[Shard, Result]]:
        """As each ends. On Spark, unless all of it is quicker than Spark's start."""
        if is_quick:
            return ((shard, work(shard)) for shard in shards)
        from smallprint.jobs.runtime.frames import each_as_it_ends

        return each_as_it_ends(self.spark(), work, shards)

    def over_files(
        self, work: Callable[["DataFile"], Result], files: Sequence["DataFile"]
    ) -> Iterator[tuple["DataFile", Result]]:
        return self.each(work, files, is_quick=are_quick(files))

    def close(self) -> None:
        """Stop Spark. It starts again if it is needed."""
        super().close()
        self._spark = None

    @property
    def spark_log(self) -> str | None:
        from smallprint.cluster.spark import LOG_SETTING

        return self.spark().getConf().get(LOG_SETTING)

    @property
    def cores_a_node(self) -> int:
        """On a standing cluster, only the profile can know."""
        spark = self.profile.spark
        return int(spark.settings.get("spark.executor.cores", 1)) if spark.master else cores(self.profile)

    def ray(self) -> AbstractContextManager[str | None]:
        return ray_session(self.profile, verbose=self.verbose)
