"""What Slurm has given this job, and daemons that run on all of its nodes."""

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

from smallprint.conf.errors import EngineError
from smallprint.conf.profile import Profile

_STOP_SECONDS = 20


def in_allocation(profile: Profile) -> bool:
    if profile.slurm and "SLURM_JOB_ID" not in os.environ:
        raise EngineError("This profile is for Slurm. Put `smallprint submit --profile PROFILE --` before the command.")
    return profile.slurm is not None


def node_count() -> int:
    return int(os.environ.get("SLURM_JOB_NUM_NODES", 1))


def node_cpus() -> int | None:
    """Others count the whole node's, even where the job has a few of them."""
    return int(given) if (given := os.environ.get("SLURM_CPUS_ON_NODE")) else None


def node_gpus() -> int:
    return int(os.environ.get("SLURM_GPUS_ON_NODE", 0))


def node_memory_mb() -> int | None:
    per_cpu = int(os.environ.get("SLURM_MEM_PER_CPU", 0)) * (node_cpus() or 1)
    return int(os.environ.get("SLURM_MEM_PER_NODE", 0)) or per_cpu or None


def node_address() -> str:
    """The one that Slurm itself uses. A host's name may lead to loopback, or to a slower network."""
    name = os.environ.get("SLURMD_NODENAME")
    said = subprocess.run(["scontrol", "show", "node", name], capture_output=True, text=True).stdout if name else ""
    found = re.search(r"NodeAddr=(\S+)", said)
    try:
        return socket.gethostbyname(found[1] if found else socket.gethostname())
    except OSError as error:
        raise EngineError(f"Cannot find the address of the node {name or socket.gethostname()}: {error}") from None


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket()) for _ in range(count)]
        for probe in probes:
            probe.bind(("", 0))
        return [probe.getsockname()[1] for probe in probes]


def short_temporary_folder() -> Path:
    """A socket's path may have 107 bytes, and Ray adds about 65 to its folder."""
    return Path(tempfile.mkdtemp(prefix="sp-", dir=None if len(tempfile.gettempdir()) <= 24 else "/tmp"))


def log_folder(profile: Profile) -> Path:
    assert profile.slurm
    folder = Path(profile.slurm.logs).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def daemon(command: Sequence[str], variables: Mapping[str, str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """Secrets go in `variables`, which no process list or log shows."""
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
    return [sys.executable, "-m", "smallprint.cluster.node", *arguments]


def on_every_node(*arguments: str) -> list[str]:
    """The job goes on without a node that fails."""
    nodes = [f"--nodes={node_count()}", f"--ntasks={node_count()}", "--ntasks-per-node=1", "--whole", "--overlap"]
    cpus = [f"--cpus-per-task={given}"] if (given := os.environ.get("SLURM_CPUS_PER_TASK")) else []
    options = ["--export=ALL", "--input=all", "--kill-on-bad-exit=0", "--wait=0", "--no-kill", "--mpi=none", "--label"]
    return ["srun", *nodes, *cpus, *options, *on_this_node(*arguments)]


def wait_until(condition: Callable[[], object], seconds: float, otherwise: Callable[[], str]) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise EngineError(f"{otherwise()} Waited {seconds:g} seconds (wait_seconds in the profile).")
        time.sleep(0.2)


def wait_for_daemon(process: "subprocess.Popen[bytes]", address: str, seconds: float, log: Path) -> None:
    host, _, port = address.rpartition(":")
    problem = f"The leader of the cluster did not come up at {address}. Its log is {log}."
    wait_until(lambda: process.poll() is not None or answers(host, int(port)), seconds, lambda: problem)
    if process.poll() is not None:
        raise EngineError(problem)


def answers(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=3).close()
    except OSError:
        return False
    return True
