"""Spark: embedded and talking to nothing but this machine, started across a Slurm allocation, or joined."""

import logging
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from smallprint.cluster import allocation
from smallprint.cluster.java import Java, find_java
from smallprint.cluster.machine import ONE_THREAD, cores, environment
from smallprint.cluster.node import SPARK_SECRET
from smallprint.cluster.shipping import copy_package
from smallprint.conf.errors import EngineError
from smallprint.conf.profile import Profile

LOG_SETTING = "spark.smallprint.log"
_PYTHON_ERROR = re.compile(r"^[\w.]*(?:Error|Exception): (.+)$", re.M)
_SECRET_SETTING = "spark.authenticate.secret"
_SENT_FOLDER = "smallprint-code"
# The heavy work is in Python, so an optimising compiler and a concurrent collector would only take cores from it.
_JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@contextmanager
def spark_context(profile: Profile, *, verbose: bool = False, task_cores: int = 1) -> Iterator[SparkContext]:
    """Start Spark and stop it afterwards. One that the caller has started is used and left running.

    Spark SQL is left for the stages that need it to start, since that takes as long again.
    """
    with ExitStack() as stack:
        spark, logs = SparkContext._active_spark_context, ""
        if spark is None:
            java, is_allocated = find_java(), allocation.in_allocation(profile)
            folder = Path(tempfile.mkdtemp(prefix="smallprint-spark-"))
            log = folder / "spark.log"
            if is_allocated:
                log = allocation.log_folder(profile) / f"spark-{os.environ['SLURM_JOB_ID']}.log"
            logs = "" if verbose else f" Its log is {log}."
        try:
            if spark is None:
                stack.enter_context(_scratch(folder))
                place = (
                    stack.enter_context(_in_allocation(profile, log))
                    if is_allocated
                    else _master_settings(profile, folder)
                )
                settings = _base_settings(profile, folder) | {"spark.task.cpus": str(task_cores), LOG_SETTING: str(log)}
                settings |= place | profile.spark.settings
                spark = stack.enter_context(_driver(settings, java, folder, log, verbose))
                if not settings["spark.master"].startswith("local"):
                    stack.enter_context(_watching_executors(spark, profile, logs))
                if profile.spark.master:
                    send_package(spark, folder)
            yield spark
        except (PySparkException, Py4JError) as error:
            causes = _PYTHON_ERROR.findall(str(error)) or str(error).strip().splitlines()[:2]
            raise _SparkError(f"Spark failed: {causes[-1].rstrip('.')}.{logs}") from error


def send_package(context: SparkContext, folder: Path) -> None:
    """Send this package to Spark's workers as an archive that they unpack.

    `addPyFile` would leave it zipped, where its weights and rules cannot be opened.
    """
    archive = shutil.make_archive(str(folder / "code"), "zip", copy_package(folder / "code").parent)
    context.addArchive(f"{archive}#{_SENT_FOLDER}")
    context._python_includes.append(_SENT_FOLDER)  # type: ignore[union-attr]


class _SparkError(EngineError):
    """A failure of Spark, after which its log is kept."""


@contextmanager
def _scratch(folder: Path) -> Iterator[None]:
    """Delete Spark's temporary folder after the `with` block, but keep the log in it if Spark failed."""
    keep_log = False
    try:
        yield
    except _SparkError:
        keep_log = True
        raise
    finally:
        shutil.rmtree(folder / "scratch" if keep_log else folder, ignore_errors=True)


@contextmanager
def _driver(settings: dict[str, str], java: Java, folder: Path, log: Path, verbose: bool) -> Iterator[SparkContext]:
    """Start a JVM with a Spark context in it, and stop both after the `with` block."""
    home = Path(sys.modules["pyspark"].__path__[0])
    variables = {
        **ONE_THREAD,
        "JAVA_HOME": str(java.home),
        "SPARK_HOME": str(home),
        "PYSPARK_PYTHON": settings["spark.pyspark.python"],
    }
    if settings["spark.master"].startswith("local"):
        variables |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
        variables["SPARK_HOME"] = str(_without_python(home, folder / "scratch" / "home"))
    if not verbose:
        logging.getLogger("py4j").setLevel(logging.CRITICAL)
    # These go on the command line of spark-submit, which anyone on the machine can read. The secret follows later.
    conf = SparkConf(loadDefaults=False).setAll([item for item in settings.items() if item[0] != _SECRET_SETTING])
    with environment(variables), log.open("ab") as file:
        output = sys.__stderr__ if verbose else file
        on_interrupt = signal.getsignal(signal.SIGINT)
        try:
            gateway = launch_gateway(conf, popen_kwargs={"stdout": output, "stderr": output})
        except BaseException:
            _kill_starting_java(log)
            raise
        try:
            context = SparkContext(gateway=gateway, conf=conf.setAll(list(settings.items())))
            try:
                yield context
            finally:
                with suppress(Py4JError, OSError):
                    (SparkSession.getActiveSession() or context).stop()
        finally:
            with suppress(ValueError, TypeError):  # Spark replaces the handler, but only from the main thread.
                signal.signal(signal.SIGINT, on_interrupt)
            _stop_java(gateway.proc)
            gateway.close()
            SparkContext._gateway = SparkContext._jvm = None


def _without_python(home: Path, copy: Path) -> Path:
    """Link a Spark home that lacks `pyspark.zip`, which workers would prefer to the installed one, and compile."""
    copy.mkdir(parents=True)
    for name in ("bin", "jars"):
        (copy / name).symlink_to(home / name)
    return copy


def _kill_starting_java(log: Path) -> None:
    """Kill a JVM that is still starting, found by the path of our log on its command line.

    pyspark makes the JVM ignore Ctrl-C, and gives no handle on it until it is up.
    """
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if f"{LOG_SETTING}={log}" in child.cmdline():
                child.suspend()  # so that it starts no more processes
                for process in (*child.children(recursive=True), child):
                    with suppress(psutil.Error):
                        process.kill()


def _stop_java(process: "subprocess.Popen[bytes]") -> None:
    """Ask the JVM to end by closing its input, and kill it if it does not."""
    assert process.stdin
    process.stdin.close()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()


def _base_settings(profile: Profile, folder: Path) -> dict[str, str]:
    """Return the Spark settings that hold wherever Spark runs."""
    return {
        "spark.app.name": "smallprint",
        "spark.driver.memory": f"{profile.spark_memory_gb}g",
        **dict.fromkeys(("spark.driver.extraJavaOptions", "spark.executor.extraJavaOptions"), _JAVA_OPTIONS),
        **{f"spark.executorEnv.{name}": value for name, value in ONE_THREAD.items()},
        "spark.pyspark.python": profile.spark.python or sys.executable,
        "spark.local.dir": str(folder / "scratch"),
        "spark.sql.warehouse.dir": str(folder / "scratch"),
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }


def _master_settings(profile: Profile, folder: Path) -> dict[str, str]:
    """Return the settings for an embedded Spark, or for the profile's standing master once that answers."""
    if not (master := profile.spark.master):
        (folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        return {
            # Three tries for each task, as on a cluster.
            "spark.master": f"local[{cores(profile)},3]",
            **dict.fromkeys(("spark.driver.host", "spark.driver.bindAddress"), "127.0.0.1"),
            "spark.authenticate": "true",
            # A hosts file keeps Java from asking DNS for this machine's name.
            "spark.driver.extraJavaOptions": f'{_JAVA_OPTIONS} "-Djdk.net.hosts.file={folder / "hosts"}"',
            "spark.sql.shuffle.partitions": str(2 * cores(profile)),
        }
    if master.startswith("spark://"):
        _wait_for_master(master, profile)
    settings = {"spark.master": master}
    if host := profile.spark.driver_host or os.environ.get("SPARK_LOCAL_IP"):
        settings["spark.driver.host"] = host
    if secret := os.environ.get(SPARK_SECRET):
        settings |= {"spark.authenticate": "true", _SECRET_SETTING: secret}
    return settings


@contextmanager
def _in_allocation(profile: Profile, log: Path) -> Iterator[dict[str, str]]:
    """Start a Spark master here and a worker on each node of the Slurm job, and yield the settings to join them."""
    host, (port,) = allocation.node_address(), allocation.free_ports(1)
    master, secret = f"{host}:{port}", {SPARK_SECRET: secrets.token_hex(32)}
    with (
        allocation.daemon(allocation.on_this_node("spark-master", master), secret, log) as leader,
        ExitStack() as stack,
    ):
        allocation.wait_for_daemon(leader, master, profile.wait_seconds, log)
        size = allocation.node_size(profile)
        stack.enter_context(allocation.daemon(allocation.on_every_node(size, "spark-worker", master), secret, log))
        yield {
            "spark.master": f"spark://{master}",
            **dict.fromkeys(("spark.driver.host", "spark.driver.bindAddress"), host),
            **{"spark.authenticate": "true", _SECRET_SETTING: secret[SPARK_SECRET]},
            # Python does the work, and needs the rest.
            "spark.executor.memory": f"{max(size.memory_mb // 4, 512)}m",
            "spark.sql.shuffle.partitions": str(2 * size.cpus * allocation.node_count()),
        }


def _wait_for_master(url: str, profile: Profile) -> None:
    """Wait until one of the masters in `spark://HOST:PORT,HOST:PORT` accepts connections."""
    places = [place.partition(":") for place in url.removeprefix("spark://").split(",")]
    allocation.wait_until(
        lambda: any(allocation.is_listening(host, int(port) if port.isdigit() else 7077) for host, _, port in places),
        profile.wait_seconds,
        lambda: f"No Spark master answers at {url}.",
    )


@contextmanager
def _watching_executors(context: SparkContext, profile: Profile, logs: str) -> Iterator[None]:
    """Wait for executors, and fail the work in the `with` block if all are gone for `wait_seconds`.

    Spark itself would wait for ever on a cluster that has no worker.
    """
    finished, starved = threading.Event(), threading.Event()
    problem = f"Spark has no executor. Are its workers up, with enough memory and the same secret?{logs}"

    def executors() -> int:
        return context._jsc.sc().getExecutorMemoryStatus().size() - 1

    def watch() -> None:
        seen = time.monotonic()
        with suppress(Py4JError, OSError):
            while not finished.wait(1):
                seen = time.monotonic() if executors() or not context.statusTracker().getActiveJobsIds() else seen
                if starved.is_set() or time.monotonic() - seen > profile.wait_seconds:
                    starved.set()
                    context.cancelAllJobs()

    wanted = allocation.node_count() if profile.slurm else 1
    if profile.spark.settings.get("spark.dynamicAllocation.enabled") != "true":
        try:
            allocation.wait_until(lambda: executors() >= wanted, profile.wait_seconds, lambda: problem)
        except EngineError as error:
            raise _SparkError(error) from None
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except _SparkError:
        if starved.is_set():
            raise _SparkError(problem) from None
        raise
    finally:
        finished.set()
        watcher.join(5)
