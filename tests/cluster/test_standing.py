"""Scans on a standalone Spark with two workers and a Ray of two nodes, on MinIO. None of them has our package."""

import os
import secrets
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

from smallprint.cluster.allocation import is_listening, short_temporary_folder
from smallprint.cluster.machine import environment
from smallprint.cluster.node import SPARK_SECRET, ray_launch, spark_launch
from tests.cluster.conftest import (
    SMALL_SHARDS,
    assert_succeeds,
    assert_undisturbed,
    committed,
    descendants,
    kill_tree,
    scanning,
    wait_while_running,
)
from tests.conftest import free_port, wait_for
from tests.policies import run

pytestmark = pytest.mark.cluster
ADDRESSES = ("127.0.0.2", "127.0.0.3")


def python_without_us(folder):
    """It sees our dependencies, but not the link by which our package is installed."""
    venv.create(folder, symlinks=True)
    (next(folder.glob("lib/*/site-packages")) / "dependencies.pth").write_text(site.getsitepackages()[0])
    python = folder / "bin" / "python"
    assert subprocess.run([python, "-E", "-c", "import ray, smallprint"], capture_output=True, cwd=folder).returncode
    return python


@pytest.fixture(scope="module")
def clusters(isolated, minio, tmp_path_factory):
    home = tmp_path_factory.mktemp("clusters")
    python, keys = (
        python_without_us(home / "venv"),
        {SPARK_SECRET: secrets.token_hex(16), "RAY_AUTH_TOKEN": secrets.token_hex(16)},
    )
    master, head, jobs_port = f"127.0.0.2:{free_port()}", f"127.0.0.2:{free_port()}", free_port()
    shared = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")} | keys
    on_nodes = {name: value for name, value in shared.items() if name != "PYTHONPATH"}
    folders, daemons = [], []

    def start(launch, *arguments, more=(), **sizes):
        folders.append(short_temporary_folder())
        with environment(keys):
            (program, *rest), variables = launch(*arguments, folders[-1], **sizes)
        variables |= {"PATH": f"{python.parent}:{os.environ['PATH']}", "RAY_AUTH_MODE": "token"}
        with (home / f"{len(daemons)}.log").open("wb") as log:
            command = [python if program == sys.executable else program, *rest, *more]
            daemons.append(subprocess.Popen(command, env=on_nodes | variables, stdout=log, stderr=log, cwd=home))
        return daemons[-1]

    try:
        start(spark_launch, "master", master, ADDRESSES[0], cpus=0, memory_mb=0)
        dashboard = ["--include-dashboard=true", f"--dashboard-port={jobs_port}"]
        leader = start(ray_launch, "head", head, ADDRESSES[0], cpus=1, gpus=0, more=dashboard)
        wait_for(lambda: is_listening("127.0.0.1", jobs_port), "Ray's head")
        workers = [start(spark_launch, "worker", master, address, cpus=1, memory_mb=2048) for address in ADDRESSES]
        node = start(ray_launch, "worker", head, ADDRESSES[1], cpus=1, gpus=0)
        (home / "profile.toml").write_text(
            f'{SMALL_SHARDS}[spark]\nmaster = "spark://{master}"\ndriver_host = "127.0.0.1"\npython = "{python}"\n'
            f'[ray]\njobs = "http://127.0.0.1:{jobs_port}"\n'
        )
        yield SimpleNamespace(
            profile=home / "profile.toml",
            variables=shared,
            keys=keys,
            spark_worker=workers[1],
            ray_head=leader,
            ray_node=node,
        )
    finally:
        for daemon in reversed(daemons):
            kill_tree(daemon)
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)


def test_without_the_token_ray_takes_no_job(clusters, scanned, copied):
    variables = clusters.variables | {"RAY_AUTH_TOKEN": "another"}
    done = run("annotate", copied, "--model", "fast", "--profile", clusters.profile, env=variables)
    assert (done.returncode, "RAY_AUTH_TOKEN" in done.stderr) == (1, True), done.stderr


def test_a_scan_that_loses_a_spark_worker_and_a_ray_node(clusters, corpus, bucket, undisturbed):
    """Last, since the clusters are smaller after it."""
    place = f"{bucket}/lake"

    def node_has_a_shard():
        # The head's actor is held back, or it might read every text before the node's has loaded its model.
        for actor in descendants(clusters.ray_head, "Annotator"):
            actor.suspend()
        return descendants(clusters.ray_node, "Annotator.annotate")

    with scanning(corpus, place, clusters.profile, env=clusters.variables) as driver:
        wait_while_running(driver, lambda: committed(place, "_cleaned_documents"), "a cleaned shard")
        wait_while_running(driver, lambda: descendants(clusters.spark_worker, "pyspark.daemon"), "a task on the worker")
        visible = [
            " ".join(each.cmdline()) for own in (driver, clusters.spark_worker) for each in descendants(own, "java")
        ]
        assert len(visible) > 1
        assert not [line for line in visible for secret in clusters.keys.values() if secret in line]
        kill_tree(clusters.spark_worker)
        wait_while_running(driver, node_has_a_shard, "a shard on the node")
        kill_tree(clusters.ray_node)
        for actor in descendants(clusters.ray_head, "Annotator"):
            actor.resume()
        assert_succeeds(driver)
    assert_undisturbed(place, undisturbed)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('[spark]\nmaster = "spark://127.0.0.1:PORT"', "No Spark master"),
        ('[ray]\njobs = "http://127.0.0.1:PORT"', "Nothing answers"),
        ("[gpu]\nper_actor = 0.5", "no node with a GPU"),
    ],
)
def test_nothing_waits_for_what_is_not_there(copied, corpus, tmp_path, table, words):
    Path(profile := tmp_path / "profile.toml").write_text(
        f"wait_seconds = 2\n{table.replace('PORT', str(free_port()))}\n"
    )
    command = ["clean", corpus, "--out", copied] if "spark" in table else ["annotate", copied, "--model", "fast"]
    done = run(*command, "--profile", profile, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    expected = ("layout: ", "settings: model is now fast (was default)")
    said = [line for line in done.stderr.splitlines() if not line.startswith(expected)]
    assert (done.returncode, len(said), words in done.stderr) == (1, 1, True), done.stderr
