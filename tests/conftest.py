import os
import shutil
import socket
import subprocess
import tarfile
import time
import uuid
from pathlib import Path

import pytest

from smallprint.cluster.ray import ray_session
from smallprint.conf.profile import Profile

ROOT = Path(__file__).parent.parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def pytest_configure():
    """Before any engine starts, so that every worker's S3 client points at our MinIO and nowhere else."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{free_port()}",
        AWS_ACCESS_KEY_ID="testkey",
        AWS_SECRET_ACCESS_KEY="testsecret",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        HF_HUB_OFFLINE="1",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip fails in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def spark():
    from smallprint.cluster.spark import spark_context

    with spark_context(Profile(cores=2)) as context:
        yield context


@pytest.fixture(scope="session")
def engines(spark):
    """Spark and Ray, started once. The API uses engines that it finds running."""
    with ray_session(Profile(cores=2)):
        yield


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    program = shutil.which("minio") or shutil.which("minio", path=ROOT / ".tools" / "bin")
    if not program:
        pytest.skip("MinIO is not installed: micromamba create -p .tools -c conda-forge minio-server")
    address = os.environ["AWS_ENDPOINT_URL"].removeprefix("http://")
    quiet = dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"), "off")
    folder = tmp_path_factory.mktemp("minio")
    server = subprocess.Popen(
        [program, "server", "--address", address, "--certs-dir", folder / "certs", "--quiet", folder / "data"],
        env={**os.environ, **quiet, "MINIO_ROOT_USER": "testkey", "MINIO_ROOT_PASSWORD": "testsecret"},
        stdout=subprocess.DEVNULL,
    )
    try:
        wait_for(lambda: _is_ready(address), "MinIO to start")
        yield
    finally:
        server.kill()
        server.wait()


def _is_ready(address):
    import http.client

    try:
        connection = http.client.HTTPConnection(address, timeout=5)
        connection.request("GET", "/minio/health/cluster")
        return connection.getresponse().status == 200
    except OSError:
        return False


@pytest.fixture
def bucket(minio):
    from smallprint.lake.storage import s3

    name = f"test-{uuid.uuid4().hex[:12]}"
    s3().mkdir(name)
    return f"s3://{name}"


@pytest.fixture(params=["disk", "s3"])
def place(request, tmp_path):
    """Where a lake can be made, on each kind of storage."""
    return str(tmp_path / "lake") if request.param == "disk" else f"{request.getfixturevalue('bucket')}/lake"


@pytest.fixture(scope="session")
def scanned(engines, tmp_path_factory):
    """The examples, scanned. Read it only; `copied` is for changing."""
    import smallprint

    return smallprint.scan(ROOT / "examples", tmp_path_factory.mktemp("scanned") / "lake")


@pytest.fixture
def copied(scanned, tmp_path):
    return shutil.copytree(scanned.storage.location, tmp_path / "copy")


def unpacked(name, folder):
    """A public set, from where the Makefile has it: fetched into DATA, or packed in ARCHIVES."""
    fetched = ROOT / os.environ.get("DATA", "out/data") / name
    archive = ROOT / os.environ.get("ARCHIVES", "../shared/data") / f"{name}.tar.xz"
    if not archive.exists():
        if not fetched.exists():
            pytest.skip(f"needs {fetched}, which `make accuracy` fetches")
        return shutil.copytree(fetched, folder / name)
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return folder / name


@pytest.fixture(scope="session")
def c3pa(tmp_path_factory):
    return unpacked("c3pa", tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    import transformers

    from smallprint.udfs.text.words import words
    from tests.policies import TEXT

    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(words(TEXT)))]
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate(vocabulary)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.set_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def chromium():
    from smallprint.jobs.crawl.browser import system_chromium

    return system_chromium() or pytest.skip("Chromium is not installed")


def wait_for(condition, what, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result
