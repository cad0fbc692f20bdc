"""The commands that keep a lake in order."""

import sys
from typing import Any

import click

from smallprint.api import upkeep
from smallprint.cli import options

_SHOWN = 10


@click.command()
@click.argument("lake")
@click.option("--site", multiple=True, metavar="SITE", help="All of its documents. May be repeated.")
@click.option("--source", multiple=True, metavar="PATH", help="All from this file or folder. May be repeated.")
@click.option("--dry-run", is_flag=True, help="Say what would go, and change nothing.")
@options.engine
def forget(**arguments: Any) -> None:
    """Remove documents, and all that only they gave rise to.

    The inputs themselves are left alone, and a later scan of them brings the documents back.

    \b
    Examples:
      smallprint forget lake --site example.com --dry-run
      smallprint forget lake --source crawls/2025-06
    """
    from smallprint.cli import terminal

    gone = upkeep.forget(**arguments)
    verb = "Would forget" if arguments["dry_run"] else "Forgot"
    terminal.line(f"{verb} {gone.documents:,} documents, {gone.texts:,} texts and {gone.decisions:,} decisions.")
    if gone.sites:
        more = f" and {len(gone.sites) - _SHOWN:,} more" * (len(gone.sites) > _SHOWN)
        terminal.line(f"That leaves no document of {', '.join(gone.sites[:_SHOWN])}{more}.")


@click.command()
@click.argument("lake", required=False)
@click.option(
    "--model", metavar="NAME|DIR|URL", help="Try this model rather than the bundled ones, and repair with it."
)
@click.option("--repair", is_flag=True, help="Rebuild damaged files from what is left, or from the inputs.")
@options.engine
def doctor(lake: str | None, model: str | None, repair: bool, **engine: Any) -> None:
    """Try Java, storage, the models and the GPU, and read every file of the lake.

    \b
    Examples:
      smallprint doctor s3://results/lake
      smallprint doctor lake --repair
    """
    from smallprint.cli import terminal
    from smallprint.jobs.upkeep.doctor import Diagnosis, diagnose

    diagnoses = []
    if repair:
        if not lake:
            raise click.UsageError("--repair needs a LAKE.")
        done = upkeep.repair(lake, model=model, **engine)
        diagnoses += [Diagnosis("Repaired", True, f"{name} ({fault})") for name, fault in done.damaged.items()]
        diagnoses += [Diagnosis("Not repaired", False, what) for what in done.left]
    diagnoses += diagnose(lake, model)
    for subject, is_well, detail in diagnoses:
        terminal.line(f"{'ok' if is_well else 'PROBLEM':<8}{subject}: {detail}")
    sys.exit(0 if all(diagnosis.is_well for diagnosis in diagnoses) else 1)


COMMANDS = [forget, doctor]
