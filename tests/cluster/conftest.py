"""A corpus, the rows of an undisturbed scan of it, and ways to disturb one."""

import contextlib
import socket
import subprocess

import psutil
import pytest

import smallprint
from smallprint.lake.manifest import read_manifest
from smallprint.lake.storage import Storage
from tests.conftest import wait_for
from tests.policies import COMMAND, all_rows, stray_files, write_corpus

COUNT = 40
SMALL_SHARDS = "shard_documents = 3\nshard_texts = 1\n"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = write_corpus(tmp_path_factory.mktemp("corpus") / "in", COUNT)
    (folder.parent / "small.toml").write_text(f"cores = 2\n{SMALL_SHARDS}")
    return folder


@pytest.fixture(scope="session")
def undisturbed(engines, corpus):
    return all_rows(smallprint.scan(corpus, corpus.parent / "undisturbed"))


@pytest.fixture(scope="session")
def isolated():
    """Daemons of a cluster listen on every interface, so they run only where there is none but loopback."""
    if [name for _, name in socket.if_nameindex() if psutil.net_if_stats()[name].isup] != ["lo"]:
        pytest.skip("needs a network namespace of its own, which `make test-cluster` sets up where it may")


def assert_undisturbed(place, undisturbed):
    lake = smallprint.open_lake(place)
    assert all_rows(lake) == undisturbed
    assert stray_files(lake) == []


def committed(place, table):
    manifest = read_manifest(Storage(place))
    return sum(file.rows for file in manifest.files if file.table == table) if manifest else 0


@contextlib.contextmanager
def scanning(corpus, place, profile=None, **options):
    command = [*COMMAND, "scan", corpus, "--out", place, "--profile", profile or corpus.parent / "small.toml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options) as driver:
        try:
            yield driver
        finally:
            driver.kill()


def wait_while_running(driver, condition, what):
    wait_for(lambda: driver.poll() is not None or condition(), what)
    assert driver.poll() is None, driver.stderr.read()


def assert_succeeds(driver):
    said = driver.stderr.read()
    assert driver.wait() == 0, said


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def descendants(process, word=""):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] if word in " ".join(child.cmdline()) else []
    return found


def kill_tree(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for each in [psutil.Process(process.pid), *descendants(process)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()
