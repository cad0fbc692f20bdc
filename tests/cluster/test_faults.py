"""Each disturbed run must end with exactly the rows of an undisturbed one."""

import contextlib
import os
import re
import signal
import subprocess

import psutil
import pytest

import smallprint
from smallprint.conf.profile import Profile
from smallprint.jobs import annotate
from smallprint.jobs.engines import Engines
from smallprint.lake.manifest import read_manifest
from smallprint.lake.storage import Storage
from smallprint.lake.writer import writing
from smallprint.models.folder import ModelFolder
from tests.conftest import wait_for
from tests.policies import COMMAND, all_rows, run, stray_files, write_corpus

pytestmark = pytest.mark.cluster
COUNT = 40


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = write_corpus(tmp_path_factory.mktemp("corpus") / "in", COUNT)
    (folder.parent / "small.toml").write_text("cores = 2\nshard_documents = 3\nshard_texts = 1\n")
    return folder


@pytest.fixture(scope="module")
def undisturbed(engines, corpus):
    return all_rows(smallprint.scan(corpus, corpus.parent / "undisturbed"))


def committed(place, table):
    manifest = read_manifest(Storage(place))
    return sum(file.rows for file in manifest.files if file.table == table) if manifest else 0


@contextlib.contextmanager
def scanning(corpus, place):
    command = [*COMMAND, "scan", corpus, "--out", place, "--profile", corpus.parent / "small.toml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as driver:
        try:
            yield driver
        finally:
            driver.kill()


def stop(driver, how):
    """Signal the driver alone. Everything that it started must end by itself."""
    started = psutil.Process(driver.pid).children(recursive=True)
    driver.send_signal(how)
    driver.wait()

    def is_gone(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(lambda: all(map(is_gone, started)), "the run's processes to end", 150)


def test_killed_in_every_stage(corpus, place, undisturbed, capsys):
    with scanning(corpus, place) as driver:
        wait_for(lambda: committed(place, "_cleaned_documents"), "a cleaned shard")
        stop(driver, signal.SIGKILL)
    cleaned = committed(place, "_cleaned_documents")
    assert 0 < cleaned < COUNT
    assert len(smallprint.open_lake(place).table("documents")) == 0

    with scanning(corpus, place) as driver:
        wait_for(lambda: committed(place, "annotated"), "an annotated shard")
        stop(driver, signal.SIGKILL)
        assert f"clean: {COUNT - cleaned} documents" in driver.stderr.read()
    read = set(smallprint.open_lake(place).table("annotated")["text_id"].to_pylist())
    assert 0 < len(read) < COUNT
    for finding in smallprint.audit(place).table("findings").to_pylist():
        assert (finding["verdict"] == "not_assessed") == (finding["text_id"] not in read)

    with scanning(corpus, place) as driver:
        said = next(line for line in driver.stderr if re.match(r"annotate: \d+ texts read", line))
        assert f"annotate: {COUNT - len(read)} texts" in said
        wait_for(
            lambda: any("pyspark" in " ".join(p.cmdline()) for p in psutil.Process(driver.pid).children()), "Spark"
        )
        stop(driver, signal.SIGKILL)
    assert not smallprint.status(place).findings_are_current

    lake = smallprint.scan(corpus, place)
    assert all_rows(lake) == undisturbed
    assert stray_files(lake) == []


def test_busy_lake_and_ctrl_c(corpus, tmp_path, undisturbed):
    place = str(tmp_path / "lake")
    with scanning(corpus, place) as driver:
        wait_for(lambda: read_manifest(Storage(place)), "the lake")
        second = run("scan", corpus, "--out", place)
        assert (second.returncode, "Another run" in second.stderr) == (1, True)
        wait_for(lambda: committed(place, "_cleaned_documents"), "a cleaned shard")
        stop(driver, signal.SIGINT)
        assert "Traceback" not in driver.stderr.read()
    assert driver.returncode != 0
    assert all_rows(smallprint.scan(corpus, place)) == undisturbed


def test_a_text_that_kills_its_actor_is_set_aside_and_tried_again_later(corpus, tmp_path, undisturbed, monkeypatch):
    lake = smallprint.clean(corpus, tmp_path / "lake")
    poison = lake.table("documents")["text_id"][0].as_py()

    class Fragile(annotate.Annotator):
        def annotate(self, shard):
            if poison in shard.text_ids:
                os._exit(1)
            return super().annotate(shard)

    with monkeypatch.context() as patch, writing(tmp_path / "lake") as writer:
        patch.setattr(annotate, "Annotator", Fragile)
        annotate.annotate(writer, ModelFolder.open("default"), Engines(Profile(cores=2)))
    failed = [(row["text_id"], row["reason"]) for row in lake.table("annotated").to_pylist() if row["outcome"] != "ok"]
    assert failed == [(poison, "its worker died 3 times")]
    assert all_rows(smallprint.scan(corpus, tmp_path / "lake")) == undisturbed
