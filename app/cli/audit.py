"""The commands `diff`, `review` and `digest`."""

import json
import sys
from typing import Any

import click
from click.core import ParameterSource

from smallprint import api
from smallprint.api import diffs, stages
from smallprint.cli import options
from smallprint.conf.history import CHANGES, WORSE


@click.command()
@click.argument("first", metavar="OLD|LAKE")
@click.argument("more", nargs=-1, metavar="NEW|SITE [BEFORE AFTER]")
@click.option("--site", help="The same as SITE.")
@click.option("--before", "--from", metavar="YYYY-MM-DD", help="Default: the capture before AFTER's.")
@click.option("--after", "--to", metavar="YYYY-MM-DD", help="Default: the latest capture.")
@options.model_name
@options.rules
@options.questions
@click.option("--assume-policy", is_flag=True, help="Skip the language and is-it-a-policy gates.")
@options.fail_on((WORSE, *CHANGES), "CHANGE,...")
@options.as_json
def diff(
    first: str,
    more: tuple[str, ...],
    site: str | None,
    before: str | None,
    after: str | None,
    fail_on: tuple[str, ...],
    as_json: bool,
    **for_files: Any,
) -> None:
    """Compare two files, or one site of a lake on two dates.

    \b
    Examples:
      smallprint diff old.html new.pdf
      smallprint diff old.md new.md --rules ccpa,gdpr --fail-on worse
      smallprint diff lake Starbucks 2022-09-20 2022-12-09
    """
    from smallprint.cli.show_diff import show_diff
    from smallprint.jobs.diff.job import NotJudgedError
    from smallprint.lake.storage import is_lake

    rest = [site, *more] if site else list(more)
    try:
        if len(rest) == 1 and not (site or before or after or is_lake(first)):
            result = diffs.diff(first, rest[0], **for_files)
        elif for_files["questions"]:
            raise click.UsageError("A lake has its own questions. Change them with `annotate --questions`.")
        elif len(rest) in (1, 3):
            before, after = rest[1:] or (before, after)
            is_default = click.get_current_context().get_parameter_source("rules") == ParameterSource.DEFAULT
            rules = None if is_default else for_files["rules"]
            result = diffs.diff_site(first, rest[0], before=before, after=after, rules=rules)
        else:
            raise click.UsageError("Give two files, or a lake, a site and two dates.")
    except NotJudgedError as error:
        if not fail_on:
            raise
        click.echo(error, err=True)
        sys.exit(options.FAILED)
    if as_json:
        click.echo(json.dumps(result))
    else:
        show_diff(result)
    changes = {row["change"] for row in result["mandates"] + result["practices"]}
    changes |= {WORSE} if result["worse"] else set()
    if fail_on and (result["caution"] or changes.intersection(fail_on)):
        sys.exit(options.FAILED)


@click.command()
@click.argument("lake")
@click.argument("sheet")
@click.option(
    "--overrule", is_flag=True, help="Where the sheet and the lake decide a lead differently, take the sheet's."
)
def review(lake: str, sheet: str, overrule: bool) -> None:
    """Read back the `decision` and `note` columns of an exported sheet of leads.

    \b
    Example:
      smallprint export lake leads --to leads.xlsx
      smallprint review lake leads.xlsx
    """
    count = api.review(lake, sheet, overrule=overrule)
    click.echo(f"{count:,} new decisions. `smallprint report` puts them in the report.")


@click.command()
@click.argument("lake")
@click.option(
    "--since", metavar="YYYY-MM-DD", help="The first day of capture that is new. Default: the last scan's input."
)
@click.option("--to", metavar="FILE", help="Write it to a .md or .json file, and print nothing.")
@options.as_json
def digest(lake: str, since: str | None, to: str | None, as_json: bool) -> None:
    """Say what is new: changes for the worse, new leads, and sites whose captures began to fail.

    \b
    Examples:
      smallprint digest lake
      smallprint digest lake --since 2025-01-01 --to news.md
    """
    from smallprint.jobs.digest.job import rendered

    if as_json and to and not to.lower().endswith(".json"):
        raise click.UsageError("With --json, --to must name a .json file.")
    found = stages.digest(lake, since=since, to=to)
    if not to:
        click.echo(rendered(found, as_json=as_json), nl=False)


COMMANDS = [diff, review, digest]
