"""The options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)
FAILED = 3
"""The exit status that --fail-on asks for."""


def combined(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combine several click options into one decorator, which keeps their order in --help."""

    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def typed(context: click.Context | None = None) -> dict[str, Any]:
    """Return the arguments that the user typed, without the defaults that Click filled in for the others."""
    context = context or click.get_current_context()
    return {
        name: value
        for name, value in context.params.items()
        if context.get_parameter_source(name) != ParameterSource.DEFAULT
    }


def _pairs(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """Parse the repeated values of `--column ROLE=NAME` into a dict."""
    if odd := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{odd[0]!r} is not ROLE=NAME, such as text=body")
    return {role.strip().lower(): name for role, _, name in (value.partition("=") for value in values)}


def fail_on(choices: Sequence[str], metavar: str = "VERDICT,...") -> Callable[[Command], Command]:
    """Return a --fail-on option that takes any of the choices, repeated or with commas between."""

    def chosen(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(name.strip().lower().replace("-", "_") for value in values for name in value.split(","))
        if odd := [name for name in names if name not in choices]:
            raise click.BadParameter(f"{odd[0]!r} is not one of: {', '.join(choices)}")
        return names

    return click.option(
        "--fail-on",
        multiple=True,
        callback=chosen,
        metavar=metavar,
        help=f"Exit with {FAILED} on any of these, or on a document that was not judged: {', '.join(choices)}.",
    )


inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
out = click.option("--out", required=True, metavar="LAKE", help="A folder or s3:// prefix for the results.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
rules = click.option(
    "--rules", default="ccpa", metavar="A,B", help="Laws (`smallprint rules` lists them) or TOML files. Default: ccpa."
)
questions = click.option("--questions", metavar="FILE", help="Questions of your own, with example sentences, in TOML.")
profile = click.option("--profile", default="local", metavar="NAME|FILE", help="Where to run, and with what, in TOML.")
verbose = click.option("--verbose", "-v", is_flag=True, help="Show Spark's and Ray's logs.")
reset = click.option(
    "--reset",
    multiple=True,
    metavar="NAME,...",
    help="Set options back to their defaults, such as rules,aliases or all. An omitted one is as the lake last had it.",
)
engine = combined(profile, verbose)
model_name = click.option(
    "--model", metavar="NAME|DIR|URL", help="`default`, the cheaper `fast`, or a model of your own."
)
fetched_data = click.option(
    "--data", default="data", type=PATH, help="The folder that `datasets` filled. Default: data."
)
srl_archive = click.option("--srl-archive", metavar="FILE", help="An AllenNLP SRL model, in place of our own.")
model = combined(
    model_name,
    click.option("--tasks", metavar="LIST", help="Some of mandates,practices,flows. Default: all that the model does."),
    click.option(
        "--flow-method", metavar="NAME", help="combined, bert, hmm, dp, srl or ci-srl. Default: the model's best."
    ),
    srl_archive,
)
reading = combined(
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
    click.option(
        "--layout",
        metavar="PATTERN",
        help="What the end of each path names: {site}, {date} (or {year}, {month}, {day}), * and **.",
    ),
    click.option("--assume-policy", is_flag=True, help="Skip the language and is-it-a-policy gates."),
)
history = combined(
    rules,
    click.option("--aliases", metavar="FILE", help="Rows of an alias and its site, in CSV or xlsx."),
    click.option("--coverage", metavar="FILE", help="The only sites that may be leads."),
    click.option("--regions", metavar="FILE", help="Rows of a site and the region, such as us, that it serves."),
    click.option("--period", default="quarter", type=click.Choice(["year", "quarter", "month"]), help="Of trends."),
    click.option("--standing-days", default=730, show_default=True, help="How long a capture stands for its site."),
    click.option(
        "--panel", nargs=2, metavar="FROM TO", help="The periods of the fixed panel, such as 2019-Q1 2024-Q4."
    ),
    click.option(
        "--by", multiple=True, metavar="COLUMN", help="Break trends down by a column of yours. May be repeated."
    ),
)
pages = click.option(
    "--site",
    "sites",
    multiple=True,
    metavar="SITE",
    help="Also write its case file, one page that stands alone. May be repeated.",
)
