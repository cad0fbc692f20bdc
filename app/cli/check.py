"""The command that judges a few policies on the spot."""

import json
import sys
from typing import Any

import click
from click.core import ParameterSource

from smallprint.api.arguments import Options
from smallprint.api.texts import Checking
from smallprint.cli import options
from smallprint.conf.printable import printable

_FAILING = (
    "concern",
    "not_found",
    "other_region",
    "stale",
    "refers_elsewhere",
    "conditional",
    "not_in_force",
    "not_assessed",
)


@click.command()
@options.inputs
@options.as_json
@options.model
@options.rules
@options.questions
@click.option("--together", is_flag=True, help="Judge the inputs as one policy, such as a policy and its state notice.")
@click.option("--html", metavar="FILE", help="Also write a memo: what to fix, the laws, and the highlighted policy.")
@click.option("--business", metavar="FILE", help="The business's own laws, facts and waivers, in TOML.")
@options.fail_on((*_FAILING, "found", "stated_none"))
@options.reading
@options.profile
def check(
    inputs: tuple[str, ...],
    as_json: bool,
    together: bool,
    html: str | None,
    business: str | None,
    fail_on: tuple[str, ...],
    **arguments: Any,
) -> None:
    """Say what a few policies leave out or get wrong, and how to fix it, with no Spark, Ray or lake.

    \b
    Examples:
      smallprint check policy.pdf --rules ccpa-regs,us-states,gdpr --html for-counsel.html
      smallprint check --together policy.html california.html --fail-on not_found,other_region
      smallprint check policy.html --business business.toml --fail-on concern,not_found
      smallprint check --json --date 2023-06-01 pages/*.html > results.jsonl
    """
    from smallprint.cli.show_check import show_check, show_limits
    from smallprint.jobs.check.todo import fails

    if click.get_current_context().get_parameter_source("rules") == ParameterSource.DEFAULT:
        arguments["rules"] = None
    checking = Checking(inputs, Options.from_arguments(arguments), together=together, html=html, business=business)
    checked = failed = 0
    for result in checking:
        checked += 1
        failed += fails(result, checking.laws, checking.labels, fail_on)
        if not as_json:
            show_check(result, checking.laws, checking.labels, checking.questions, with_waivers=bool(business))
            continue
        click.echo(json.dumps(result))
        if result["status"] in ("unreadable", "too_large"):
            click.echo(f"{result['source']!r} {result['member']!r}: {result['reason']!r}", err=True)
    if not as_json:
        show_limits(checking.laws)
    if html:
        click.echo(f"Page: {printable(html)}", err=True)
    if failed or (fail_on and not checked):
        named = " or ".join(dict.fromkeys((*fail_on, "not_assessed")))
        click.echo(f"Failed: {named} in {failed} of {checked} checked." if failed else "Failed: no document.", err=True)
        sys.exit(options.FAILED)
