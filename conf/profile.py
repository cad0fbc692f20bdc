"""A profile: where a run takes place, and what it may use there."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from smallprint.conf.settings import Limits, Positive, Settings, load_settings

_SECRET_KEY = re.compile(r"secret|password|passwd|token|credential|access[._]?key", re.I)
_SECRET_VALUE = re.compile(r"://[^/\s]*@|(?:secret|password|token|access_key)\w*=(?![\"']?[$/])\S", re.I)
_NO_SECRETS = "would put a credential in a profile. Set it in the environment of each node instead"
Word = Annotated[str, msgspec.Meta(pattern=r"\A[\w.,:+/@=-]+\Z")]
"""A string that is safe in a batch script with no quoting."""


class Spark(Settings, frozen=True, kw_only=True):
    """A profile's [spark] table: which Spark cluster to use, and its settings."""

    master: Annotated[str, msgspec.Meta(pattern=r"\A(?:spark://|k8s://|yarn\Z)")] | None = None
    """A standing cluster. Without one, Spark starts inside the run."""
    driver_host: str | None = None
    """The address at which executors reach this machine."""
    python: str | None = None
    """The path of Python on the workers. Default: the path of this interpreter."""
    settings: dict[str, str] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        for key, value in (self.settings | {"spark.master": self.master or ""}).items():
            if not key.startswith("spark."):
                raise ValueError(f"{key} is no Spark setting: those start with `spark.`")
            names_a_place = "secretKeyRef" in key or ".secrets." in key or key.endswith(("File", ".file", "Secrets"))
            if (_SECRET_KEY.search(key) and not names_a_place) or _SECRET_VALUE.search(value):
                raise ValueError(f"{key} {_NO_SECRETS}")


class Ray(Settings, frozen=True, kw_only=True):
    """A profile's [ray] table: which Ray cluster to use. With no address, Ray starts inside the run."""

    jobs: Annotated[str, msgspec.Meta(pattern=r"\Ahttps?://")] | None = None
    """The Jobs API of a standing cluster."""
    address: str | None = None
    """A cluster that this machine is a node of: `auto`, or the head's host and port."""
    actors: Positive | None = None
    """How many actors annotate. Default: one for each CPU, or each share of a GPU."""

    def __post_init__(self) -> None:
        if self.jobs and self.address:
            raise ValueError("give jobs or address, not both")
        if _SECRET_VALUE.search(f"{self.jobs} {self.address}"):
            raise ValueError(f"the address {_NO_SECRETS}")


class Gpu(Settings, frozen=True, kw_only=True):
    """A profile's [gpu] table: whether and how `annotate` uses GPUs."""

    per_actor: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0
    """The share of a GPU that each actor gets. With 0, `annotate` runs on CPUs."""
    batch_tokens: Positive = 65_536
    count: Positive | None = None
    """How many GPUs a Ray that starts inside the run may use. Default: all that it finds."""
    device: Literal["cuda", "cpu"] = "cuda"
    """`cpu` tries the GPU's code path where there is none."""


class Nodes(Settings, frozen=True, kw_only=True):
    """The nodes that one Slurm job asks for: a profile's [slurm.spark] or [slurm.ray] table."""

    partition: Word | None = None
    account: Word | None = None
    """The account for these nodes, where CPUs and GPUs are charged apart. Default: slurm.account."""
    nodes: Positive = 1
    cpus: Positive = 8
    """CPUs on each node. `memory_gb` and `gpus` are for each node too."""
    memory_gb: Positive | None = None
    gpus: Annotated[int, msgspec.Meta(ge=0)] = 0
    time: Annotated[str, msgspec.Meta(pattern=r"\A(?:\d+-)?\d+(?::\d\d){0,2}\Z")] = "04:00:00"
    options: tuple[Annotated[str, msgspec.Meta(pattern=r"\A--[a-z-]+(?:=\S+)?\Z")], ...] = ()
    """More options of sbatch."""

    @property
    def seconds(self) -> int:
        """The wall time in seconds. Slurm writes it as minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S."""
        days, _, rest = self.time.rpartition("-")
        parts = [int(part) for part in rest.split(":")]
        units = (3600, 60, 1) if days or len(parts) == 3 else (60, 1)
        return 86_400 * int(days or 0) + sum(part * unit for part, unit in zip(parts, units, strict=False))


class Slurm(Settings, frozen=True, kw_only=True):
    """A profile's [slurm] table: how `submit` writes its batch scripts."""

    account: Word | None = None
    modules: tuple[Word, ...] = ()
    setup: tuple[str, ...] = ()
    """Lines of shell, run after the modules are loaded."""
    leave_out: tuple[Literal["gres", "mem", "cpus-per-task"], ...] = ()
    """Options of sbatch that the site refuses."""
    logs: str = "smallprint-logs"
    warning_seconds: Positive = 120
    """How long before its wall time a job stops and requeues."""
    most_requeues: Annotated[int, msgspec.Meta(ge=0)] = 20
    spark: Nodes = msgspec.field(default_factory=Nodes)
    ray: Nodes = msgspec.field(default_factory=Nodes)

    def __post_init__(self) -> None:
        if any(map(_SECRET_VALUE.search, (*self.setup, *self.spark.options, *self.ray.options))):
            raise ValueError(f"a line of setup or options {_NO_SECRETS}")
        # Slurm may send its warning a minute early.
        if any(0 < nodes.seconds <= self.warning_seconds + 60 for nodes in (self.spark, self.ray)):
            raise ValueError("time must be more than a minute longer than warning_seconds")


class Profile(Settings, frozen=True, kw_only=True):
    """The machines of a run, and its limits on them."""

    cores: Positive | None = None
    spark_memory_gb: Positive = 2
    shard_documents: Positive = 2000
    shard_texts: Positive = 256
    wait_seconds: Positive = 180
    """How long to wait for a master, workers or GPUs that are not there yet."""
    limits: Limits = msgspec.field(default_factory=Limits)
    spark: Spark = msgspec.field(default_factory=Spark)
    ray: Ray = msgspec.field(default_factory=Ray)
    gpu: Gpu = msgspec.field(default_factory=Gpu)
    slurm: Slurm | None = None

    def __post_init__(self) -> None:
        if self.slurm and (self.spark.master or self.ray.jobs or self.ray.address):
            raise ValueError("with [slurm], Spark and Ray start in the allocation: leave out their addresses")
        if self.slurm and bool(self.slurm.ray.gpus) != bool(self.gpu.per_actor):
            raise ValueError("set both slurm.ray.gpus and gpu.per_actor, or neither")


def load_profile(name_or_path: str | Path) -> Profile:
    """Read a profile from a TOML file, or by the name of one in `profiles/`."""
    return load_settings(Profile, name_or_path, folder="profiles")
