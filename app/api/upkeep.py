"""Taking documents out of a lake, and mending it."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from smallprint.api.arguments import Inputs, Options, Place, as_list

if TYPE_CHECKING:
    from smallprint.jobs.upkeep.forget import Forgotten
    from smallprint.jobs.upkeep.repair import Repair


def forget(
    lake: Place,
    *,
    site: str | Sequence[str] = (),
    source: Inputs = (),
    dry_run: bool = False,
    profile: Place = "local",
    verbose: bool = False,
) -> "Forgotten":
    """Remove the documents of these sites and of these files or folders, and all that only they gave rise to."""
    from smallprint.jobs.upkeep.forget import Selection, forget
    from smallprint.lake.lake import Lake
    from smallprint.lake.writer import writing

    sites, sources = as_list(site), list(map(os.fspath, as_list(source)))
    engines = Options(profile=profile, verbose=verbose).engines()
    if dry_run:
        return Selection(Lake.open(lake), sites, sources).summary
    with writing(lake) as writer, engines:
        return forget(writer, sites, sources, engines)


def repair(lake: Place, *, model: Place | None = None, profile: Place = "local", verbose: bool = False) -> "Repair":
    """`doctor --repair`: rebuild the lake's damaged files from what is left, or from its inputs."""
    from smallprint.jobs.upkeep.repair import repair

    return repair(lake, model, Options(profile=profile, verbose=verbose).engines())
