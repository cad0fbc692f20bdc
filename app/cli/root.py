"""The command line. Results go to standard output; progress and errors to standard error."""

import dataclasses
import io
import json
import os
import signal
import sys
import warnings
from typing import Any

import click

from smallprint import api
from smallprint.api.arguments import Options
from smallprint.api.stages import annotate_as_job
from smallprint.cli import audit as cli_audit
from smallprint.cli import crawl as cli_crawl
from smallprint.cli import evaluate as cli_evaluate
from smallprint.cli import models as cli_models
from smallprint.cli import options
from smallprint.cli import questions as cli_questions
from smallprint.cli import submit as cli_submit
from smallprint.cli import upkeep as cli_upkeep
from smallprint.cli.check import check
from smallprint.cli.rules import rules
from smallprint.cli.sections import SectionedGroup
from smallprint.conf.errors import SmallprintError
from smallprint.conf.printable import printable, printable_lines

_SECTIONS = {
    "Check a policy": ("check", "diff", "rules"),
    "Audit many policies": ("crawl", "scan", "report", "export", "review", "digest"),
    "Run a scan's stages one at a time": ("clean", "annotate", "audit", "submit"),
    "Answer a research question": ("search", "unsure", "mark", "sample", "estimate"),
    "Look after a lake, the folder of results": ("status", "doctor", "forget"),
    "Build and measure models": ("datasets", "train", "evaluate", "embed", "neighbours", "roles"),
}


@click.group(
    cls=SectionedGroup,
    sections=_SECTIONS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="smallprint")
def cli() -> None:
    """Reads privacy policies and says, with the evidence, what each one discloses, and what a law asks for besides.

    \b
    Examples:
      smallprint check policy.html --rules ccpa-regs,us-states,gdpr
      smallprint scan crawl/ --out lake
      smallprint export lake findings --to findings.xlsx
    """


@cli.command()
@options.inputs
@options.out
@options.model
@options.questions
@options.reading
@options.history
@options.pages
@options.reset
@options.engine
def scan(**arguments: Any) -> None:
    """Clean, annotate, audit and report in one go.

    INPUT is a file, folder, glob or s3:// prefix. Run again, a scan does only what is new, and keeps
    the options that it had.

    \b
    Examples:
      smallprint scan examples/ --out lake
      smallprint scan s3://crawls/2025-06 --out s3://results/lake --date 2025-06-01
      smallprint scan policies.csv --column text=body --out lake --model fast
    """
    from smallprint.jobs.report.files import PAGE

    _show_results(arguments["out"], api.scan(**options.typed()).storage.url(PAGE))


@cli.command()
@options.inputs
@options.out
@options.reading
@options.reset
@options.engine
def clean(**arguments: Any) -> None:
    """Turn inputs into documents and segments, on Spark.

    \b
    Example:
      smallprint clean crawl.warc.gz 'pdfs/**/*.pdf' --out lake
    """
    from smallprint.cli import terminal

    api.clean(**options.typed())
    terminal.show_documents(api.status(arguments["out"]))


@cli.command()
@click.argument("lake")
@options.model
@options.questions
@options.reset
@options.engine
@click.option("--as-job", is_flag=True, hidden=True)
def annotate(as_job: bool, **arguments: Any) -> None:
    """Find mandates, practices and flows in the lake's new texts, on Ray.

    \b
    Examples:
      smallprint annotate lake --model fast
      smallprint annotate lake --questions questions.toml
    """
    if as_job:
        annotate_as_job(arguments["lake"], Options.from_arguments(arguments))
    else:
        api.annotate(**options.typed())


@cli.command()
@click.argument("lake")
@options.history
@options.reset
@options.engine
def audit(**arguments: Any) -> None:
    """Judge every document by the dated rules, and follow each site over time, on Spark.

    \b
    Example:
      smallprint audit lake --aliases names.csv --period year --by sector
    """
    from smallprint.cli import terminal

    lake = api.audit(**options.typed())
    terminal.show_verdicts(api.status(arguments["lake"]), lake.manifest.laws)


@cli.command()
@click.argument("lake")
@options.pages
def report(lake: str, sites: tuple[str, ...]) -> None:
    """Write the report, LAKE/report/index.html.

    \b
    Example:
      smallprint report lake --site netflix.com
    """
    _show_results(lake, api.report(lake, sites=sites))


def _show_results(lake: str, page: str) -> None:
    """Print the summary that ends a scan or a report, and where the report's `page` is."""
    from smallprint.cli import terminal

    status = api.status(lake)
    terminal.show_documents(status)
    terminal.show_verdicts(status, api.open_lake(lake).manifest.laws)
    terminal.line(f"Changes over time: {status.tables['changes']:,}. Leads: {status.tables['leads']:,}.")
    terminal.line(f"Report: {page}")


@cli.command()
@click.argument("lake")
@options.as_json
def status(lake: str, as_json: bool) -> None:
    """Show what a lake holds, and what is left to do.

    \b
    Example:
      smallprint status lake --json
    """
    from smallprint.cli import terminal

    if as_json:
        click.echo(json.dumps(dataclasses.asdict(api.status(lake))))
    else:
        terminal.show_status(api.status(lake))


@cli.command()
@click.argument("lake")
@click.argument("table")
@click.option("--to", required=True, metavar="FILE", help="Ends with .csv, .jsonl, .parquet or .xlsx.")
@click.option("--model", metavar="ID", help="The output of another model than the current one.")
def export(**arguments: Any) -> None:
    """Write one table as one file.

    \b
    Example:
      smallprint export lake findings --to findings.csv
    """
    click.echo(f"{api.export(**arguments):,} rows written to {printable(arguments['to'])}")


for command in (*cli_audit.COMMANDS, *cli_models.COMMANDS, cli_evaluate.evaluate, cli_crawl.crawl, cli_submit.submit):
    cli.add_command(command)
for command in (*cli_upkeep.COMMANDS, *cli_questions.COMMANDS):
    cli.add_command(command)
cli.add_command(check)
cli.add_command(rules)


def main() -> None:
    """Run the command line, printing an error that a user can act on as one message with no traceback."""
    # Idle threads of OpenBLAS sleep soon. By default each spins for a tenth of a second, from when NumPy is imported.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Asked to stop, a run ends its engines and frees the lake, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A policy may hold what the terminal's encoding cannot.
    warnings.formatwarning = lambda message, *where, **more: f"Warning: {printable_lines(str(message))}\n"
    try:
        cli(prog_name="smallprint")
    except SmallprintError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
