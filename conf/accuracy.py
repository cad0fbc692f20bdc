"""How often each kind of claim was right on a labelled sample. The figures are in `measured/accuracy.toml`."""

from functools import cache
from typing import Annotated, Literal

import msgspec

from smallprint.conf.settings import Settings, load_settings

Claim = Literal["leads", "changes", "edits", "concerns", "contradictions", "terms", "sharing", "third_parties"]


class Figure(Settings, frozen=True, kw_only=True):
    """One measure of one kind of claim."""

    claim: Claim
    model: str | None = None
    """The bundled model that was measured. None if the figure is the same with any."""
    share: Annotated[float, msgspec.Meta(ge=0, le=1)]
    of: str
    """The words that follow the percentage: what was counted, and in which sample."""


class _FigureFile(Settings, frozen=True, kw_only=True):
    figures: tuple[Figure, ...]


@cache
def measured_figures() -> tuple[Figure, ...]:
    return load_settings(_FigureFile, "accuracy", folder="measured").figures
