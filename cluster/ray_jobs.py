"""Runs a command of ours on a standing Ray cluster, through its Jobs API."""

import logging
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from smallprint.cluster.allocation import is_listening, wait_until
from smallprint.cluster.machine import ONE_THREAD, environment
from smallprint.cluster.ray import has_token
from smallprint.cluster.shipping import copy_package
from smallprint.conf.errors import EngineError
from smallprint.conf.profile import Profile


def run_job(profile: Profile, folder: Path, arguments: Sequence[str], say: Callable[[str], None]) -> None:
    """Run `smallprint ARGUMENTS` as a Ray job, and wait for it. An interrupted run stops its job.

    `folder` is sent along, and is the command's working directory. `say` is given the job's lines of progress.
    """
    url = urlsplit(profile.ray.jobs or "")
    port = url.port or (443 if url.scheme == "https" else 80)
    wait_until(
        lambda: is_listening(url.hostname or "", port),
        profile.wait_seconds,
        lambda: f"Nothing answers at {profile.ray.jobs}.",
    )
    copy_package(folder)
    with environment({"RAY_AUTH_MODE": "token"} if has_token() else {}):
        from ray.job_submission import JobSubmissionClient

        logging.getLogger("ray.dashboard.modules.dashboard_sdk").setLevel(logging.ERROR)
        try:
            client = JobSubmissionClient(profile.ray.jobs)
            job = client.submit_job(
                entrypoint=shlex.join(["python", "-m", "smallprint", *arguments]),
                runtime_env={"working_dir": str(folder), "env_vars": ONE_THREAD},
            )
        except Exception as error:
            cure = "It needs `pip install '.[cluster]'`, and RAY_AUTH_TOKEN if the cluster has one."
            raise EngineError(f"Ray took no job at {profile.ray.jobs}: {str(error).splitlines()[0]} {cure}") from None
        say(f"annotate: Ray job {job}")
        try:
            lines, status = _follow(client, job, profile.wait_seconds, say)
        except BaseException:
            with suppress(Exception):
                client.stop_job(job)
            raise
    if status != "SUCCEEDED":
        cause = next((line for line in reversed(lines) if line.startswith("Error: ")), lines[-1] if lines else status)
        raise EngineError(f"The Ray job {job} failed: {cause.removeprefix('Error: ')}")


def _follow(client: Any, job: str, patience: int, say: Callable[[str], None]) -> tuple[list[str], str]:
    """Relay a job's progress until it ends, and return its log lines and its final status.

    Raise if the job has not been seen running for `patience` seconds.
    """
    shown, heard = 0, time.monotonic()
    while True:
        with suppress(OSError, RuntimeError):  # The head may be restarting.
            status = client.get_job_status(job)
            lines = client.get_job_logs(job).splitlines()
            for line in lines[shown:]:
                if line.startswith("annotate: "):
                    say(line)
            shown = len(lines)
            if status.is_terminal():
                return lines, status.value
            heard = heard if status.value == "PENDING" else time.monotonic()
        if time.monotonic() - heard > patience:
            raise EngineError(f"The Ray job {job} has not been seen running for {patience} seconds (wait_seconds).")
        time.sleep(1)
