"""One daemon of Spark or Ray, on a node of an allocation or in a pod."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import click
import psutil

from smallprint.cluster.allocation import MEMORY_MB_A_CPU, NodeSize, free_ports, node_address, short_temporary_folder
from smallprint.cluster.java import find_java
from smallprint.cluster.machine import ONE_THREAD
from smallprint.cluster.ray import OBJECT_STORE_BYTES, private_home

SPARK_SECRET = "SMALLPRINT_SPARK_SECRET"
_RAY_PORTS = (
    "dashboard-agent-listen-port",
    "dashboard-agent-grpc-port",
    "runtime-env-agent-port",
    "metrics-export-port",
)
Launch = tuple[list[str], dict[str, str]]


def spark_launch(role: str, master: str, address: str, folder: Path, *, cpus: int, memory_mb: int) -> Launch:
    """Return the command and environment of a Spark `master` or `worker` that listens at `address`."""
    spec = find_spec("pyspark")
    assert spec and spec.origin
    home, properties = Path(spec.origin).parent, folder / "spark.conf"
    settings = {"authenticate": "true", "authenticate.secret": os.environ[SPARK_SECRET], "master.rest.enabled": "false"}
    properties.write_text("".join(f"spark.{key} {value}\n" for key, value in settings.items()))
    common = ["--host", address, "--webui-port", "0", "--properties-file", str(properties)]
    if role == "master":
        arguments = ["master.Master", *common, "--port", master.rpartition(":")[2]]
    else:
        sizes = ["--cores", str(cpus), "--memory", f"{memory_mb}m"]
        arguments = ["worker.Worker", *common, *sizes, "--work-dir", str(folder / "work"), f"spark://{master}"]
    variables = {
        "JAVA_HOME": str(find_java().home),
        "SPARK_HOME": str(home),
        "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1",
        "SPARK_DAEMON_MEMORY": "512m",
        "SPARK_LOCAL_DIRS": str(folder),
        # Their web pages ask for no password, so they are kept to loopback.
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    return [str(home / "bin" / "spark-class"), f"org.apache.spark.deploy.{arguments[0]}", *arguments[1:]], variables


def ray_launch(role: str, head: str, address: str, folder: Path, *, cpus: int, gpus: int) -> Launch:
    """Return the command and environment of a Ray `head` or `worker` that listens at `address`."""
    client_port, *ports = free_ports(len(_RAY_PORTS) + 1)
    options = {
        **dict(zip(_RAY_PORTS, ports, strict=True)),
        **{"node-ip-address": address, "num-cpus": cpus, "num-gpus": gpus, "temp-dir": folder},
        **{"object-store-memory": OBJECT_STORE_BYTES, "min-worker-port": 0, "max-worker-port": 0},
    }
    if role == "head":
        options |= {
            "port": head.rpartition(":")[2],
            "include-dashboard": "false",
            "ray-client-server-port": client_port,
        }
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--disable-usage-stats"]
    command += ["--head" if role == "head" else f"--address={head}", *(f"--{k}={v}" for k, v in options.items())]
    return command, private_home(folder)


def _launch(kind: str, leader: str, folder: Path, size: NodeSize) -> Launch:
    """Return the command and environment for a kind of daemon, such as `ray-worker`."""
    engine, _, role = kind.partition("-")
    address = node_address() if role == "worker" else leader.rpartition(":")[0]
    if engine == "spark":
        return spark_launch(role, leader, address, folder, cpus=size.cpus, memory_mb=size.memory_mb)
    is_worker = role == "worker"  # The head shares its node with a worker, and lends nothing itself.
    return ray_launch(role, leader, address, folder, cpus=size.cpus * is_worker, gpus=size.gpus * is_worker)


@click.command()
@click.argument("kind", type=click.Choice(["spark-master", "spark-worker", "ray-head", "ray-worker"]))
@click.argument("leader", metavar="HOST:PORT")
@click.option("--cpus", default=1)
@click.option("--memory-mb", type=int)
@click.option("--gpus", default=0)
def main(kind: str, leader: str, cpus: int, memory_mb: int | None, gpus: int) -> None:
    """Run one daemon until standard input ends, then kill its processes and delete its scratch folder."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())

    def watch_input() -> None:
        while os.read(0, 1024):
            pass
        stop.set()

    threading.Thread(target=watch_input, daemon=True).start()
    folder = short_temporary_folder()
    try:
        size = NodeSize(cpus, memory_mb or MEMORY_MB_A_CPU * cpus, gpus)
        command, variables = _launch(kind, leader, folder, size)
        child = psutil.Popen(command, env={**os.environ, **ONE_THREAD, **variables}, stdin=subprocess.DEVNULL)
        started: set[psutil.Process] = set()
        while not stop.wait(1) and child.poll() is None:
            with suppress(psutil.Error):
                started = {each for each in started if each.is_running()} | {child, *child.children(recursive=True)}
        with suppress(psutil.Error):
            started |= {child, *child.children(recursive=True)}
        # Workers keep nothing that the lake needs, so there is nothing to wait for.
        for process in started:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(list(started), 3)
        sys.exit(0 if stop.is_set() else 1)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
