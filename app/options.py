"""The options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., Any]


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def _pairs(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if odd := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{odd[0]!r} is not ROLE=NAME, such as text=body")
    return {role.strip().lower(): name for role, _, name in (value.partition("=") for value in values)}


inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
out = click.option("--out", required=True, metavar="LAKE", help="A folder or s3:// prefix for the results.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
rules = click.option("--rules", default="ccpa", metavar="FILE", help="Dated rules of your own, in TOML.")
profile = click.option("--profile", default="local", metavar="NAME|FILE", help="Cores, memory and limits, in TOML.")
verbose = click.option("--verbose", "-v", is_flag=True, help="Show Spark's and Ray's logs.")
engine = _together(profile, verbose)
model = _together(
    click.option("--model", metavar="NAME|DIR|URL", help="`default`, the cheaper `fast`, or a model of your own."),
    click.option("--tasks", metavar="LIST", help="What to annotate. Default: all that the model does (mandates)."),
)
reading = _together(
    click.option("--date", metavar="YYYY-MM-DD", help="The capture date of input that carries none."),
    click.option("--date-order", type=click.Choice(["mdy", "dmy"]), help="How to read a date like 01/02/2024."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_pairs,
        metavar="ROLE=NAME",
        help="The column that holds the id, site, url, date, text or html. May be repeated.",
    ),
    click.option("--assume-policy", is_flag=True, help="Skip the language and is-it-a-policy gates."),
)
