"""An embedded Ray that talks to nothing but this machine."""

import logging
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from smallprint.cluster.machine import ONE_THREAD, cores, environment
from smallprint.conf.errors import EngineError
from smallprint.conf.settings import Profile

# Ray reads its token once a process, so every start in this process must use the same one.
_TOKEN = secrets.token_hex(32)
# A socket's path may have 107 bytes, and Ray adds about 65 to its folder.
_LONGEST_TEMP = 24
_OBJECT_STORE_BYTES = 500_000_000


@contextmanager
def ray_session(profile: Profile, *, verbose: bool = False) -> Iterator[None]:
    """Start Ray and stop it afterwards. One that the caller has started is used and left running."""
    with environment(_settings()):
        import ray

        if ray.is_initialized():
            yield
            return
        short = len(tempfile.gettempdir()) <= _LONGEST_TEMP
        folder = Path(tempfile.mkdtemp(prefix="sp-", dir=None if short else "/tmp"))
        try:
            with environment(_private_home(folder)):
                ray.init(
                    address="local",
                    num_cpus=cores(profile),
                    object_store_memory=_OBJECT_STORE_BYTES,
                    include_dashboard=False,
                    log_to_driver=verbose,
                    logging_level=logging.INFO if verbose else logging.CRITICAL,
                    _temp_dir=str(folder),
                )
        except Exception as error:
            ray.shutdown()
            raise EngineError(f"Ray did not start: {error}. Its logs are in {folder}.") from error
        keep_logs = False
        try:
            yield
        except ray.exceptions.RayError as error:
            keep_logs = True
            cause = str(getattr(error, "cause", None) or error).strip().splitlines()[-1]
            raise EngineError(f"A Ray worker failed: {cause} Logs are in {folder}.") from error
        finally:
            ray.shutdown()
            if not keep_logs:
                shutil.rmtree(folder, ignore_errors=True)


def _settings() -> dict[str, str]:
    has_token = "RAY_AUTH_TOKEN" in os.environ or "RAY_AUTH_TOKEN_PATH" in os.environ
    return {
        **ONE_THREAD,
        **({} if has_token else {"RAY_AUTH_TOKEN": _TOKEN}),
        "RAY_AUTH_MODE": "token",
        "RAY_USAGE_STATS_ENABLED": "0",
        # Read on import. Without it Ray probes a public address to learn its own.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
        "GLOO_SOCKET_IFNAME": "lo" if Path("/sys/class/net/lo").exists() else "lo0",
    }


def _private_home(folder: Path) -> dict[str, str]:
    """Ray asks cloud metadata addresses where it runs, unless its home holds this file."""
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
    for name in (".aws", ".cache", ".local"):
        if (Path.home() / name).exists():
            (folder / name).symlink_to(Path.home() / name)
    return {"HOME": str(folder)}
