"""The commands that take a researcher from a search to a published share."""

import json
from typing import Any

import click

from smallprint.api import questions as api
from smallprint.cli import options
from smallprint.conf.printable import printable

_sheet = click.option("--to", required=True, metavar="FILE", help="A new .xlsx or .csv.")


def _count(default: int, what: str) -> Any:
    """Return a --count option with this default, whose help is `what`."""
    return click.option("--count", "-n", default=default, show_default=True, type=click.IntRange(1), help=what)


@click.command()
@click.argument("lake")
@click.argument("text", nargs=-1, required=True)
@_count(10, "How many passages.")
@options.as_json
def search(lake: str, text: tuple[str, ...], count: int, as_json: bool) -> None:
    """Show the passages nearest in meaning to a text.

    \b
    Example:
      smallprint search lake "train AI on your content"
    """
    from smallprint.cli.terminal import line

    results = api.search(lake, " ".join(text), count=count)
    if not results:
        click.echo("No passage has those words, or any like them.", err=True)
    for number, found in enumerate(results, 1):
        if as_json:
            click.echo(json.dumps(found, default=str))
            continue
        sites = f" of {found['sites']:,} sites" * (found["sites"] > 1)
        repeats = f", and alike in {found['documents']:,} documents{sites}" * (found["documents"] > 1)
        line(f"{number:>2}. {found['site'] or found['source']}, {found['captured_at'] or 'undated'}{repeats}")
        line(f"    {found['text']}")


@click.command()
@click.argument("lake")
@click.argument("question")
@_sheet
@_count(60, "How many passages.")
def unsure(**arguments: Any) -> None:
    """Write the passages that a question is least sure of as a sheet to mark.

    \b
    Example:
      smallprint unsure lake trains_ai --to unsure.xlsx
    """
    count, to = api.unsure(**arguments), arguments["to"]
    click.echo(
        printable(f"{count:,} passages written to {to}. Put yes or no under `answer`, and then run `smallprint mark`.")
    )


@click.command()
@click.argument("questions", metavar="FILE")
@click.argument("sheet")
def mark(questions: str, sheet: str) -> None:
    """Add the answers in a sheet from `unsure` to the file of questions.

    \b
    Example:
      smallprint mark questions.toml unsure.xlsx
    """
    count = api.mark(questions, sheet)
    click.echo(
        printable(
            f"{count:,} new marks in {questions}. `smallprint annotate LAKE --questions {questions}` applies them."
        )
    )


@click.command()
@click.argument("lake")
@click.argument("label", nargs=-1, required=True)
@_sheet
@_count(200, "How many policies for each label.")
@click.option("--period", default="all", metavar="NAME", help="Only `latest`, or one such as 2024-Q4. Default: all.")
@click.option("--law", metavar="ID", help="Whose verdicts count. Default: the first that asks for the label.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0), help="Of the draw.")
def sample(**arguments: Any) -> None:
    """Draw a random sample of policies to mark, for questions or built-in labels.

    \b
    Example:
      smallprint sample lake trains_ai L5 --to sample.xlsx
    """
    count, to = api.sample(**arguments), arguments["to"]
    click.echo(
        printable(
            f"{count:,} rows drawn into {to}. Put yes or no under `answer`, from the top. "
            "Where the `passages` do not settle it, read the `file`."
        )
    )


@click.command()
@click.argument("lake")
@click.argument("sheets", nargs=-1, required=True, metavar="SHEET...")
@click.option("--to", metavar="FILE", help="Also write the table, as .csv, .jsonl, .parquet or .xlsx.")
@click.option("--between", nargs=2, metavar="PERIOD PERIOD", help="Whose change to give. Default: the first and last.")
@click.option("--width", default=0.1, show_default=True, help="Say how many more marks intervals this wide need.")
@options.as_json
def estimate(as_json: bool, **arguments: Any) -> None:
    """From a marked sample, give the share of sites, corrected for the model's error.

    \b
    Example:
      smallprint estimate lake sample.xlsx --to shares.csv
    """
    result = api.estimate(**arguments)
    if as_json:
        click.echo(json.dumps(result))
        return
    for label, figures in result["labels"].items():
        _show_estimate(figures, [row for row in result["shares"] if row["label"] == label])


def _show_estimate(figures: dict[str, Any], shares: list[dict[str, Any]]) -> None:
    """Print one label's shares, and below them its change, the marks that it lacks and its methods paragraph."""
    from smallprint.cli.terminal import line, table

    columns = ("sites", "marked", "model_share", "share", "low", "high")
    rows = [
        (row["period"], row["value"] and f"{row['dimension']}: {row['value']}", *map(row.get, columns))
        for row in shares
        if row["share"] is not None or not row["value"]
    ]
    line(figures["label"])
    table(("Period", "Group", "Sites", "Marked", "Model", "Share", "Low", "High"), rows)
    line("")
    if any(row["share"] is None for row in shares):
        line("A period or group with fewer than two marks gets no share.")
    if change := figures["change"]:
        line("Change from {from} to {to}: {value:+.3f} (95% interval {low:+.3f} to {high:+.3f}).".format(**change))
    if (more := figures["more_marks"])["count"]:
        line(f"About {more['count']:,} more marks would narrow each period's interval to {more['width']:g}.")
    if figures["agreement"] and figures["agreement"]["disputed"]:
        line(f"The markers disagree on the ids {', '.join(figures['agreement']['disputed'])}.")
    line("")
    line(figures["methods"])
    line("")


COMMANDS = [search, unsure, mark, sample, estimate]
