"""An embedded Spark that talks to nothing but this machine."""

import logging
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from smallprint.cluster.java import Java, find_java
from smallprint.cluster.machine import ONE_THREAD, cores, environment
from smallprint.conf.errors import EngineError
from smallprint.conf.settings import Profile

_PYTHON_ERROR = re.compile(r"^[\w.]*(?:Error|Exception): (.+)$", re.M)


@contextmanager
def spark_session(profile: Profile, *, verbose: bool = False) -> Iterator[SparkSession]:
    """Start Spark and stop it afterwards. One that the caller has started is used and left running."""
    with ExitStack() as stack:
        spark, logs = SparkSession.getActiveSession(), ""
        if spark is None:
            java = find_java()
            folder = Path(tempfile.mkdtemp(prefix="smallprint-spark-"))
            logs = "" if verbose else f" Its log is {folder / 'spark.log'}."
        try:
            spark = spark or stack.enter_context(_embedded(profile, java, folder, verbose))
            yield spark
        except (PySparkException, Py4JError) as error:
            causes = _PYTHON_ERROR.findall(str(error)) or str(error).strip().splitlines()[:2]
            raise EngineError(f"Spark failed: {causes[-1].rstrip('.')}.{logs}") from error


@contextmanager
def _embedded(profile: Profile, java: Java, folder: Path, verbose: bool) -> Iterator[SparkSession]:
    variables = {
        **ONE_THREAD,
        "JAVA_HOME": str(java.home),
        "SPARK_HOME": str(Path(sys.modules["pyspark"].__path__[0])),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYSPARK_PYTHON": sys.executable,
    }
    if not verbose:
        logging.getLogger("py4j").setLevel(logging.CRITICAL)
    conf = SparkConf(loadDefaults=False).setAll(list(_settings(profile, folder).items()))
    with environment(variables), (folder / "spark.log").open("wb") as log:
        output = sys.__stderr__ if verbose else log
        gateway = launch_gateway(conf, popen_kwargs={"stdout": output, "stderr": output})
        keep_log, on_interrupt = False, signal.getsignal(signal.SIGINT)
        try:
            context = SparkContext(gateway=gateway, conf=conf)
            try:
                yield SparkSession.builder.getOrCreate()
            finally:
                with suppress(Py4JError, OSError):
                    (SparkSession.getActiveSession() or context).stop()
        except (PySparkException, Py4JError):
            keep_log = True
            raise
        finally:
            with suppress(ValueError, TypeError):  # Spark replaces the handler, but only from the main thread.
                signal.signal(signal.SIGINT, on_interrupt)
            _stop_java(gateway.proc)
            gateway.close()
            SparkContext._gateway = SparkContext._jvm = None
            shutil.rmtree(folder / "scratch" if keep_log else folder, ignore_errors=True)


def _stop_java(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    process.stdin.close()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()


def _settings(profile: Profile, folder: Path) -> dict[str, str]:
    return {
        # Three tries for each task, as on a cluster.
        "spark.master": f"local[{cores(profile)},3]",
        "spark.app.name": "smallprint",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.authenticate": "true",
        "spark.driver.memory": f"{profile.spark_memory_gb}g",
        # The heavy work is in Python, so the optimising compiler would only take cores from it. A hosts
        # file keeps Java from asking DNS for this machine's name.
        "spark.driver.extraJavaOptions": f'-XX:TieredStopAtLevel=1 "-Djdk.net.hosts.file={_hosts_file(folder)}"',
        "spark.local.dir": str(folder / "scratch"),
        "spark.sql.warehouse.dir": str(folder / "scratch"),
        "spark.sql.shuffle.partitions": str(2 * cores(profile)),
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }


def _hosts_file(folder: Path) -> Path:
    (folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    return folder / "hosts"
