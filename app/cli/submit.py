"""The command that hands another to Slurm."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from smallprint.api import arguments
from smallprint.cli import options
from smallprint.conf.profile import load_profile

if TYPE_CHECKING:
    from smallprint.jobs.runtime.submit import Stage

_STAGES = {"clean": ("clean",), "annotate": ("annotate",), "audit": ("audit", "report")}
_ALONE = ("clean", "annotate", "audit", "embed")


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--profile", default="slurm", metavar="NAME|FILE", help="One with a [slurm] table.")
@click.option("--dry-run", is_flag=True, help="Print the batch scripts, and submit nothing.")
@click.argument("words", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND...")
@click.pass_context
def submit(context: click.Context, profile: str, dry_run: bool, words: tuple[str, ...]) -> None:
    """Run scan, clean, annotate, audit or embed as Slurm jobs.

    A scan becomes three jobs, each waiting for the one before.

    \b
    Example:
      smallprint submit --profile mine.toml -- scan /scratch/crawl --out /scratch/lake
    """
    from smallprint.cli import terminal
    from smallprint.jobs.runtime.submit import scripts, submit

    settings, group = load_profile(profile), context.find_root().command
    assert isinstance(group, click.Group)
    if words[0] not in ("scan", *_ALONE):
        raise click.UsageError(f"Slurm can run scan, {', '.join(_ALONE)}; not {words[0]!r}.")
    given = group.commands[words[0]].make_context(words[0], list(words[1:]), parent=context.find_root())
    if given.get_parameter_source("profile") != ParameterSource.DEFAULT:
        raise click.UsageError("Give --profile to submit, before the --.")
    _check(given, finds_inputs=not dry_run)
    stages = _stages(group, given)
    if dry_run:
        for at, script in enumerate(scripts(stages, settings)):
            click.echo(f"# ---- {stages[at].name}" + f", with --dependency=afterok:<{stages[at - 1].name}>" * bool(at))
            click.echo(script)
        return
    jobs = submit(stages, settings, given.params.get("lake") or given.params["out"])
    terminal.table(("Job", "Stage", "Log"), [(job.id, job.stage, job.log) for job in jobs])


def _check(given: click.Context, *, finds_inputs: bool) -> None:
    """Raise now for a mistake in a command's options, and not after a day in the queue."""
    from smallprint.api.kept import RunSettings
    from smallprint.lake.sources import find_sources

    values, name = options.typed(given), given.info_name or ""
    stages = list(_STAGES) if name == "scan" else [name]
    run = RunSettings(arguments.Options.from_arguments(values), values.get("lake") or values["out"], *stages)
    if "annotate" in stages:
        run.works  # noqa: B018  (finds each model, and checks that it does its tasks)
    if "inputs" in values and finds_inputs:
        find_sources(values["inputs"])


def _stages(group: click.Group, given: click.Context) -> list["Stage"]:
    """Return the Slurm jobs that run the parsed command, each with its command lines."""
    from smallprint.jobs.model_source import find_model
    from smallprint.jobs.runtime.submit import Stage

    values = {"lake": given.params.get("out")} | options.typed(given)
    if "://" in (values.get("model") or ""):  # Compute nodes may have no internet.
        values["model"] = str(find_model(values["model"]).path)
    asked = given.info_name or ""
    plan = _STAGES if asked == "scan" else {asked: (asked,)}
    return [
        Stage(stage, [[name, *_words(group.commands[name], values)] for name in names], on_ray=stage == "annotate")
        for stage, names in plan.items()
    ]


def _words(command: click.Command, values: dict[str, Any]) -> list[str]:
    """Turn parsed values back into a command line, leaving out those that the command does not take."""
    named: list[str] = []
    positional: list[str] = []
    for parameter in (parameter for parameter in command.params if parameter.name in values):
        value = values[parameter.name or ""]
        if isinstance(parameter, click.Argument):
            positional += arguments.as_list(value)
        elif isinstance(value, bool):
            named.append(parameter.opts[0])
        elif parameter.nargs > 1:
            named += [parameter.opts[0], *value]
        else:
            each = (
                [f"{role}={name}" for role, name in value.items()]
                if isinstance(value, dict)
                else arguments.as_list(value)
            )
            named += [f"{parameter.opts[0]}={one}" for one in each]
    return [*named, "--", *positional]
