"""Stands in for Spark and Ray, by running their tasks in this process. It is for tests that scan many times."""

import contextlib
from types import SimpleNamespace

import pytest

import smallprint
from smallprint.jobs.annotate import job as annotate_job
from smallprint.jobs.annotate.actor import Annotator
from smallprint.jobs.clean import job as clean_job
from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.jobs.runtime import frames
from smallprint.jobs.runtime.engines import Engines
from smallprint.udfs.clean.document import clean_record
from smallprint.udfs.reader import Reader


def one_by_one(spark, work, shards):
    return ((shard, work(shard)) for shard in shards)


@pytest.fixture(scope="module")
def in_process():
    readers = {}

    def on_actors(shards, storage, work, profile, actors):
        annotator = Annotator(storage, work, profile.gpu)
        key = tuple(work.ids.items())
        annotator._reader = readers.get(key) or readers.setdefault(key, Reader(work))
        return one_by_one(None, annotator.annotate, shards)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clean_job, "each_as_it_ends", one_by_one)
        patch.setattr(frames, "each_as_it_ends", one_by_one)
        patch.setattr(Sandbox, "clean", lambda self, record: clean_record(record, self._reading))
        patch.setattr(Engines, "spark", lambda self: SimpleNamespace(defaultParallelism=1))
        patch.setattr(Engines, "spark_log", None)
        patch.setattr(Engines, "ray", lambda self: contextlib.nullcontext())
        patch.setattr(annotate_job, "actor_count", lambda profile: 1)
        patch.setattr(annotate_job, "on_actors", on_actors)
        yield


def scan(inputs, lake, profile="local", **options):
    """All stages but the report."""
    smallprint.clean(inputs, lake, profile=profile, **options)
    smallprint.annotate(lake, model="fast", profile=profile)
    return smallprint.audit(lake, profile=profile)
