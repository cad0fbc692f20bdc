"""Ray: embedded and talking to nothing but this machine, started across a Slurm allocation, or joined."""

import logging
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from smallprint.cluster import allocation
from smallprint.cluster.machine import ONE_THREAD, cores, environment
from smallprint.cluster.shipping import copy_package
from smallprint.conf.errors import EngineError, InputError, SmallprintError
from smallprint.conf.profile import Profile

OBJECT_STORE_BYTES = 500_000_000
# Ray reads its token once a process, so every start in this process must use the same one.
_TOKEN = secrets.token_hex(32)


@contextmanager
def ray_session(profile: Profile, *, verbose: bool = False) -> Iterator[str | None]:
    """Start or join Ray, and yield where its logs are. One that the caller has started is used and left running."""
    if profile.ray.jobs:
        raise InputError("Only `annotate` goes through Ray's Jobs API. Run this on a node, with ray.address set.")
    with environment(_settings(profile)), ExitStack() as stack:
        import ray

        logs = None
        if not ray.is_initialized():
            options = {"log_to_driver": verbose, "logging_level": logging.INFO if verbose else logging.CRITICAL}
            start = (
                _in_allocation if allocation.in_allocation(profile) else _joined if profile.ray.address else _embedded
            )
            logs = stack.enter_context(start(profile, options))
        try:
            yield logs
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            if isinstance(cause, SmallprintError):
                raise cause from None
            last_line = str(cause or error).strip().splitlines()[-1]
            raise _WorkerError(
                f"A Ray worker failed: {last_line}" + (f" Logs are in {logs}." if logs else "")
            ) from error


class _WorkerError(EngineError):
    """A failure of Ray itself or of a worker, after which Ray's logs are kept."""


@contextmanager
def _started(logs: str | None, **options: Any) -> Iterator[None]:
    """Call `ray.init` with the options, and shut Ray down after the `with` block."""
    import ray

    try:
        try:
            ray.init(**options)
        except Exception as error:
            raise _WorkerError(
                f"Ray did not start: {error}." + (f" Its logs are in {logs}." if logs else "")
            ) from error
        yield
    finally:
        ray.shutdown()


@contextmanager
def _embedded(profile: Profile, options: dict[str, Any]) -> Iterator[str]:
    """Start Ray on this machine alone, and yield the folder of its logs."""
    folder, keep_logs = allocation.short_temporary_folder(), False
    try:
        with ExitStack() as stack:
            with environment(private_home(folder)), _without_idle_daemons(relays_logs=options["log_to_driver"]):
                sizes = {
                    "num_cpus": cores(profile),
                    "num_gpus": profile.gpu.count,
                    "object_store_memory": OBJECT_STORE_BYTES,
                }
                places = {"address": "local", "include_dashboard": False, "_temp_dir": str(folder)}
                stack.enter_context(_started(str(folder), **sizes, **places, **options))
            yield str(folder)
    except _WorkerError:
        keep_logs = True
        raise
    finally:
        if not keep_logs:
            shutil.rmtree(folder, ignore_errors=True)


def _without_idle_daemons(*, relays_logs: bool) -> AbstractContextManager[object]:
    """Keep `ray.init` from starting an autoscaler, a sender of usage statistics and, unless wanted, a relay of logs.

    It has no option for that. Each is a Python process that imports all of Ray, and takes 100 MB to do nothing.
    """
    starters = ["start_monitor", "start_api_server", *([] if relays_logs else ["start_log_monitor"])]
    return mock.patch.multiple("ray._private.node.Node", create=True, **dict.fromkeys(starters, mock.DEFAULT))


@contextmanager
def _joined(profile: Profile, options: dict[str, Any]) -> Iterator[None]:
    """Connect to the standing cluster at `ray.address`, and send it this package."""
    host, _, port = (profile.ray.address or "").rpartition(":")
    if port.isdigit() and "//" not in host:
        problem = f"No Ray head answers at {host}:{port}."
        allocation.wait_until(lambda: allocation.is_listening(host, int(port)), profile.wait_seconds, lambda: problem)
    with tempfile.TemporaryDirectory() as folder:
        # A job that came through the Jobs API has brought the package along.
        if "RAY_JOB_CONFIG_JSON_ENV_VAR" not in os.environ:
            options = options | {
                "runtime_env": {"py_modules": [str(copy_package(Path(folder)))], "env_vars": ONE_THREAD}
            }
        with _started(None, address=profile.ray.address, **options):
            yield


@contextmanager
def _in_allocation(profile: Profile, options: dict[str, Any]) -> Iterator[str]:
    """Start a Ray head here and a worker on each node of the Slurm job, and yield the path of their log."""
    import ray

    host, (port,) = allocation.node_address(), allocation.free_ports(1)
    head, log = f"{host}:{port}", allocation.log_folder(profile) / f"ray-{os.environ['SLURM_JOB_ID']}.log"
    with allocation.daemon(allocation.on_this_node("ray-head", head), {}, log) as leader:
        allocation.wait_for_daemon(leader, head, profile.wait_seconds, log)
        with (
            allocation.daemon(allocation.on_every_node(allocation.node_size(profile), "ray-worker", head), {}, log),
            _started(str(log), address=head, _node_ip_address=host, **options),
        ):
            allocation.wait_until(
                lambda: sum(node["Alive"] for node in ray.nodes()) > allocation.node_count(),
                profile.wait_seconds,
                lambda: f"Not every node of the allocation joined Ray. Its log is {log}.",
            )
            yield str(log)


def has_token() -> bool:
    """Return whether the user's environment gives a token for Ray's authentication."""
    return "RAY_AUTH_TOKEN" in os.environ or "RAY_AUTH_TOKEN_PATH" in os.environ


def _settings(profile: Profile) -> dict[str, str]:
    """Return the environment variables that Ray must be imported and started with."""
    settings = {**ONE_THREAD, "RAY_USAGE_STATS_ENABLED": "0", "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0"}
    if profile.ray.address:
        return settings | ({"RAY_AUTH_MODE": "token"} if has_token() else {})
    settings |= {"RAY_AUTH_MODE": "token"} | ({} if has_token() else {"RAY_AUTH_TOKEN": _TOKEN})
    if profile.slurm:
        # A job inherits the environment of whatever submitted it, which may have had an embedded Ray.
        return settings | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}
    return settings | {
        # Read on import. Without it Ray probes a public address to learn its own.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # A worker is started when an actor needs one, and not one for each core.
        "RAY_prestart_worker_first_driver": "0",
        "RAY_enable_worker_prestart": "0",
        "GLOO_SOCKET_IFNAME": "lo" if Path("/sys/class/net/lo").exists() else "lo0",
    }


def private_home(folder: Path) -> dict[str, str]:
    """Prepare `folder` as the HOME of Ray's processes, and return that variable.

    Ray asks cloud metadata addresses where it runs, unless its home holds `ray_bootstrap_config.yaml`. The user's
    credentials and caches are linked in.
    """
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
    for name in (".aws", ".cache", ".local"):
        if (Path.home() / name).exists():
            (folder / name).symlink_to(Path.home() / name)
    return {"HOME": str(folder)}
