"""The cues that tell a policy for the United States from one for another region, in `lexicons/audience.toml`."""

from functools import cache

from smallprint.conf.settings import Settings, load_settings


class Cue(Settings, frozen=True, kw_only=True):
    """One sign that a policy is for another region: some phrases, or a pattern in its opening, with a weight."""

    phrases: tuple[str, ...] = ()
    pattern: str | None = None
    decides: bool = False
    """Whether the cue settles the matter alone, as when a policy says whom it is for."""


class AudienceCues(Settings, frozen=True, kw_only=True):
    """The names of each area's laws, and the linear model (`bias` and `cues`) for a policy that names none."""

    us_laws: tuple[str, ...]
    european_laws: tuple[str, ...]
    other_laws: tuple[str, ...]
    cues: dict[str, Cue]


@cache
def load_audience_cues() -> AudienceCues:
    return load_settings(AudienceCues, "audience", folder="lexicons")
