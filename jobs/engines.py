"""The engines of one run. Each starts only when a stage has work for it."""

from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING

from smallprint.cluster.ray import ray_session
from smallprint.conf.settings import Profile

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


class Engines(ExitStack):
    def __init__(self, profile: Profile, *, verbose: bool = False) -> None:
        super().__init__()
        self.profile, self._verbose = profile, verbose
        self._spark: SparkSession | None = None

    def spark(self) -> "SparkSession":
        """Stays up, idle, between `clean` and `audit`: that is cheaper than a second start."""
        from smallprint.cluster.spark import spark_session

        self._spark = self._spark or self.enter_context(spark_session(self.profile, verbose=self._verbose))
        return self._spark

    def ray(self) -> AbstractContextManager[None]:
        return ray_session(self.profile, verbose=self._verbose)
