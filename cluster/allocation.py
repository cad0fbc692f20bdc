"""Reads the size of this Slurm job's allocation, and runs the daemons of Spark and Ray on its nodes."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from smallprint.conf.errors import EngineError
from smallprint.conf.profile import Profile

MEMORY_MB_A_CPU = 2048
_STOP_SECONDS = 20


def in_allocation(profile: Profile) -> bool:
    """Return whether the profile is for Slurm. Raise if it is, and this process is not in a Slurm job."""
    if profile.slurm and "SLURM_JOB_ID" not in os.environ:
        raise EngineError("This profile is for Slurm. Put `smallprint submit --profile PROFILE --` before the command.")
    return profile.slurm is not None


def node_count() -> int:
    return int(os.environ.get("SLURM_JOB_NUM_NODES", 1))


def node_cpus() -> int | None:
    """Return the CPUs that Slurm gave this job on this node, or None outside Slurm."""
    return int(given) if (given := os.environ.get("SLURM_CPUS_ON_NODE")) else None


class NodeSize(NamedTuple):
    """The resources that a job may use on each node."""

    cpus: int
    memory_mb: int
    gpus: int


def node_size(profile: Profile) -> NodeSize:
    """Return the resources that every node has for this job.

    On a site that gives whole nodes, that is more than was asked for.
    """
    by_node = re.findall(r"(?:^|,)(\d+)", os.environ.get("SLURM_JOB_CPUS_PER_NODE", ""))  # such as 48(x2),24
    cpus = min(map(int, by_node), default=node_cpus() or 1)
    given_mb = int(os.environ.get("SLURM_MEM_PER_NODE", 0)) or int(os.environ.get("SLURM_MEM_PER_CPU", 0)) * cpus
    memory_mb = given_mb or min(MEMORY_MB_A_CPU * cpus, psutil.virtual_memory().total >> 20)
    # Slurm counts no GPUs where they come with the node, unasked.
    unasked = profile.slurm.ray.gpus if profile.slurm and "gres" in profile.slurm.leave_out else 0
    return NodeSize(cpus, memory_mb, int(os.environ.get("SLURM_GPUS_ON_NODE", unasked)))


def node_address() -> str:
    """Return this node's IP address as Slurm knows it. Its host name may lead to loopback, or a slower network."""
    name = os.environ.get("SLURMD_NODENAME")
    output = subprocess.run(["scontrol", "show", "node", name], capture_output=True, text=True).stdout if name else ""
    found = re.search(r"NodeAddr=(\S+)", output)
    try:
        return socket.gethostbyname(found[1] if found else socket.gethostname())
    except OSError as error:
        raise EngineError(f"Cannot find the address of the node {name or socket.gethostname()}: {error}") from None


def free_ports(count: int) -> list[int]:
    """Return distinct TCP ports that are free at this moment."""
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket()) for _ in range(count)]
        for probe in probes:
            probe.bind(("", 0))
        return [probe.getsockname()[1] for probe in probes]


def short_temporary_folder() -> Path:
    """Make a temporary folder with a short path: a socket's path may have 107 bytes, and Ray adds about 65."""
    return Path(tempfile.mkdtemp(prefix="sp-", dir=None if len(tempfile.gettempdir()) <= 24 else "/tmp"))


def log_folder(profile: Profile) -> Path:
    """Return the shared folder for the logs of Slurm jobs, made if need be."""
    assert profile.slurm
    folder = Path(profile.slurm.logs).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def daemon(command: Sequence[str], variables: Mapping[str, str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """Run a command in the background for the length of the `with` block, with its output appended to `log`.

    Pass secrets in `variables`, its environment, which no process list or log shows.
    """
    if not shutil.which(command[0]):
        raise EngineError(f"{command[0]} is not on PATH.")
    with log.open("ab") as output:
        process = subprocess.Popen(
            command, env={**os.environ, **variables}, stdin=subprocess.PIPE, stdout=output, stderr=output
        )
    try:
        yield process
    finally:
        # The end of its input asks it to stop. So does this process's death, however that comes.
        assert process.stdin
        process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_SECONDS)
        process.send_signal(signal.SIGTERM)
        process.wait()


def on_this_node(*arguments: str) -> list[str]:
    """Return the command that starts one daemon of `cluster.node` here."""
    return [sys.executable, "-m", "smallprint.cluster.node", *arguments]


def on_every_node(size: NodeSize, *arguments: str) -> list[str]:
    """Return the `srun` command that starts one daemon of `cluster.node` on each node of the allocation.

    The job goes on without a node that fails. Each daemon is told its size, since a job step may see another.
    """
    nodes = [f"--nodes={node_count()}", f"--ntasks={node_count()}", "--ntasks-per-node=1", "--overlap"]
    options = ["--export=ALL", "--input=all", "--kill-on-bad-exit=0", "--wait=0", "--no-kill", "--mpi=none", "--label"]
    sizes = [f"--cpus={size.cpus}", f"--memory-mb={size.memory_mb}", f"--gpus={size.gpus}"]
    return ["srun", *nodes, f"--cpus-per-task={size.cpus}", *options, *on_this_node(*arguments, *sizes)]


def wait_until(condition: Callable[[], object], seconds: float, otherwise: Callable[[], str]) -> None:
    """Poll until `condition` holds. After `seconds`, raise an error with the message that `otherwise` returns."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise EngineError(f"{otherwise()} Waited {seconds:g} seconds (wait_seconds in the profile).")
        time.sleep(0.2)


def wait_for_daemon(process: "subprocess.Popen[bytes]", address: str, seconds: float, log: Path) -> None:
    """Wait until a Spark master or Ray head listens at `address`. Raise if its process ends first."""
    host, _, port = address.rpartition(":")
    problem = f"The leader of the cluster did not come up at {address}. Its log is {log}."
    wait_until(lambda: process.poll() is not None or is_listening(host, int(port)), seconds, lambda: problem)
    if process.poll() is not None:
        raise EngineError(problem)


def is_listening(host: str, port: int) -> bool:
    """Return whether something accepts TCP connections on a port."""
    try:
        socket.create_connection((host, port), timeout=3).close()
    except OSError:
        return False
    return True
