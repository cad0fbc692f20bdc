"""Where a training run takes place."""

from dataclasses import dataclass

from smallprint.conf.profile import Profile


@dataclass(frozen=True)
class Trainers:
    lake: str
    """Checkpoints go to its `checkpoints` folder."""
    profile: Profile
    workers: int = 1
    gpu: bool = False
    verbose: bool = False
