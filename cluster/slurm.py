"""Writes batch scripts for Slurm, and submits, cancels and looks up their jobs."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from smallprint.conf.errors import EngineError
from smallprint.conf.profile import Nodes, Slurm

# The warning before wall time is USR1. A cancelled job gets TERM, and must not come back.
_BODY = """\
warned=
trap 'warned=1; kill -TERM "$child" 2> /dev/null' USR1
trap 'kill -TERM "$child" 2> /dev/null' TERM

run() {
  if [ -z "$warned" ]; then
    "$@" &
    child=$!
    # A signal ends `wait` early, while the command is still stopping.
    until status=0; wait "$child" || status=$?; ! kill -0 "$child" 2> /dev/null; do :; done
    [ -n "$warned" ] || { [ "$status" = 0 ] && return; exit "$status"; }
  fi
  if [ "${SLURM_RESTART_COUNT:-0}" -ge %d ]; then
    echo "Error: requeued too often (slurm.most_requeues). Submit it again to resume." >&2
    exit 1
  fi
  echo "Out of time: requeueing. What was committed is kept." >&2
  scontrol requeue "$SLURM_JOB_ID"
  exit 1
}
"""


def batch_script(stage: str, commands: Sequence[Sequence[str]], slurm: Slurm, nodes: Nodes, logs: Path) -> str:
    """Return a script that runs smallprint's commands in turn, and requeues itself shortly before wall time.

    Each of `commands` is a list of arguments, without the program's name.
    """
    if any(mark in str(logs) for mark in '\n\r"\\'):
        raise EngineError(f"Slurm cannot log to {str(logs)!r}. Set slurm.logs to a plainer path.")
    directives = {
        "job-name": f"smallprint-{stage}",
        "account": nodes.account or slurm.account,
        "partition": nodes.partition,
        "nodes": nodes.nodes,
        "ntasks-per-node": 1,
        "cpus-per-task": nodes.cpus,
        "mem": nodes.memory_gb and f"{nodes.memory_gb}G",
        "gres": nodes.gpus and f"gpu:{nodes.gpus}",
        "time": nodes.time,
        "signal": f"B:USR1@{slurm.warning_seconds}",
        "output": f'"{str(logs).replace("%", "%%")}/{stage}-%j.log"',
        "open-mode": "append",
        "kill-on-invalid-dep": "yes",
    }
    options = [f"--{name}={value}" for name, value in directives.items() if value and name not in slurm.leave_out]
    options += ["--requeue", "--no-kill", *nodes.options]
    return "\n".join(
        [
            "#!/bin/bash -l" if slurm.modules else "#!/bin/bash",
            *(f"#SBATCH {option}" for option in options),
            "set -e",
            *(f"module load {module}" for module in slurm.modules),
            *slurm.setup,
            "set +e",
            _BODY % slurm.most_requeues,
            *(f"run {shlex.join([sys.executable, '-m', 'smallprint', *command])}" for command in commands),
            "",
        ]
    )


def sbatch(script: str, *, after: str | None) -> str:
    """Submit a script, to start once the job `after` has succeeded, and return the new job's id."""
    if not shutil.which("sbatch"):
        raise EngineError("sbatch is not on PATH. Submit from a login node, or see the scripts with --dry-run.")
    command = ["sbatch", "--parsable", *([f"--dependency=afterok:{after}"] if after else [])]
    done = subprocess.run(command, input=script, capture_output=True, text=True)
    if done.returncode:
        raise EngineError(f"Slurm refused the job: {' '.join(done.stderr.split())}")
    return done.stdout.split()[-1].partition(";")[0]


def cancel(jobs: Sequence[str]) -> None:
    if jobs:
        subprocess.run(["scancel", *jobs], capture_output=True)


def states(jobs: Sequence[str]) -> dict[str, str]:
    """Map job ids to states such as RUNNING. Unless it keeps accounts, Slurm omits jobs that ended minutes ago."""
    found: dict[str, str] = {}
    listed = ",".join(jobs)
    for command in (
        ["squeue", "--noheader", "--states=all", "--format=%i|%T", f"--jobs={listed}"],
        ["sacct", "--noheader", "--parsable2", "--allocations", "--format=JobID,State", f"--jobs={listed}"],
    ):
        if set(jobs) - set(found) and shutil.which(command[0]):
            try:
                output = subprocess.run(command, capture_output=True, text=True, timeout=20).stdout
            except subprocess.TimeoutExpired:
                continue
            found = dict(line.split("|")[:2] for line in output.splitlines() if "|" in line) | found
    return found
