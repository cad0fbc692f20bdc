"""The cues by which the readers of a policy are told, kept as data in `lexicons/audience.toml`."""

from functools import cache

from smallprint.conf.settings import Settings, load_settings


class Cue(Settings, frozen=True, kw_only=True):
    phrases: tuple[str, ...] = ()
    pattern: str | None = None
    decides: bool = False
    """Whether it is the policy's own word on whom it is for, which needs no weighing."""


class AudienceCues(Settings, frozen=True, kw_only=True):
    us_laws: tuple[str, ...]
    european_laws: tuple[str, ...]
    other_laws: tuple[str, ...]
    cues: dict[str, Cue]


@cache
def load_audience_cues() -> AudienceCues:
    return load_settings(AudienceCues, "audience", folder="lexicons")
