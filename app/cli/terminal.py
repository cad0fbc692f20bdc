"""Results as a person reads them in a terminal."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from smallprint.conf.printable import printable
from smallprint.conf.rules import Laws
from smallprint.udfs.judge.verdicts import verdicts_of

if TYPE_CHECKING:
    from smallprint.jobs.status.job import Progress, Status

CAVEAT = "A finding is a model's reading of the text, not a legal conclusion."
_QUOTE_LENGTH = 110


def _console() -> Console:
    """Return a console that prints text as it is, and does not wrap output that goes to a file."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    return console


def _plain(value: object) -> str:
    """Format a value for display, replacing control characters so that a policy cannot steer the terminal."""
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return "" if value is None else printable(str(value))


def line(text: str) -> None:
    """Print one line of text, which may be a user's."""
    _console().print(_plain(text), soft_wrap=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, with columns of numbers aligned to the right."""
    rows = list(rows)
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, name in enumerate(header):
        is_number = any(isinstance(row[index], int | float) for row in rows)
        grid.add_column(name, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(_plain, row))
    _console().print(grid)


def named(mandate: str, titles: Mapping[str, str]) -> str:
    """Return a label's id and its title, aligned for a table."""
    return f"{mandate:<3} {titles[mandate]}"


def shortened(quote: str) -> str:
    """Cut a long quotation at a word, so that it fits on a line."""
    return quote if len(quote) <= _QUOTE_LENGTH else f"{quote[:_QUOTE_LENGTH].rsplit(' ', 1)[0]} …"


def show_documents(status: "Status") -> None:
    """Print how many documents have each status, and the reasons for those that were set aside."""
    counts = ", ".join(f"{count:,} {name}" for name, count in status.documents.items())
    line(f"{status.tables['documents']:,} documents: {counts or 'none yet'}")
    for name, reason, count in status.reasons:
        line(f"  {count:,} {name}: {reason}")
    if status.undated:
        line(f"{status.undated:,} have no capture date, so today's rules apply to them. --date gives one.")


def show_verdicts(status: "Status", laws: Laws) -> None:
    """Print a table for each law, with the number of documents that have each verdict on each mandate."""
    for rules in laws:
        verdicts, titles = verdicts_of(rules), {rule.mandate: rule.title for rule in rules.rules}
        rows = [
            (named(mandate, titles), *(counts.get(verdict, 0) for verdict in verdicts))
            for mandate, counts in status.laws[rules.law].items()
        ]
        line(f"{rules.name} ({rules.law})")
        heads = (verdict.replace("_", "\n", 1).replace("_", " ") for verdict in verdicts)
        table(("Documents by mandate", *heads), rows)
    line(CAVEAT)


def show_status(status: "Status") -> None:
    """Print all that `smallprint status` shows."""
    line(f"Lake: {status.lake} (format {status.format})")
    models = ", ".join(f"{model} for {task}" for task, model in status.models.items())
    line(f"Models: {models or 'none'}. Rules: {status.rules or 'none'}.")
    table(("Setting", "Used when a run omits it"), status.settings.items())
    if status.vectors:
        line(f"Vectors: {', '.join(status.vectors)}")
    if status.jobs:
        table(("Job", "Stage", "State", "Log"), [(job.id, job.stage, job.state, job.log) for job in status.jobs])
    if status.progress:
        _show_progress(status.progress)
    show_documents(status)
    if status.unmerged_documents:
        line(f"{status.unmerged_documents:,} more are cleaned, by a run that has not finished.")
    line(f"{status.annotated_texts:,} of {status.policy_texts:,} distinct policy texts are annotated.")
    table(("Table", "Rows"), status.tables.items())
    for stage, reasons in status.stale.items():
        cure = " Scan the inputs again to clean them anew." * (stage == "clean")
        line(f"{stage} is stale: {'; '.join(reasons)}.{cure}")
    line(f"Next: smallprint {status.next_step}" if status.next_step else "The findings are up to date.")


def _show_progress(progress: "Progress") -> None:
    """Print how far the latest stage has come, and the time that is left."""
    pace = f", {progress.per_second:g} a second" if progress.per_second else ""
    line(
        f"{progress.stage}: {progress.shards_done:,} shards done and {progress.shards_left:,} left; "
        f"{progress.done:,} of {progress.total:,} {progress.unit}{pace}."
    )
    if progress.shards_left:
        left = "" if progress.seconds_left is None else f"About {timedelta(seconds=progress.seconds_left)} left. "
        line(
            f"{left}Last commit {timedelta(seconds=progress.seconds_since_commit)} ago. "
            f"Logs: {progress.logs or 'on the cluster'}"
        )


def show_scores(scores: dict[str, dict[str, Any]]) -> None:
    """Print a table with a row for each measure and a column for each split. `scores` is by split, then measure."""
    splits = list(scores)
    measures = dict.fromkeys(
        name for own in scores.values() for name, value in own.items() if not isinstance(value, dict)
    )
    table(("Measure", *splits), [(name, *(scores[split].get(name) for split in splits)) for name in measures])


def show_rows(rows: Sequence[dict[str, Any]], *, as_json: bool = False) -> None:
    """Print rows as JSON, or as a table with a column for each key."""
    if as_json:
        print(json.dumps(rows))
        return
    columns = list(dict.fromkeys(column for row in rows for column in row))
    table([column.replace("_", "\n") for column in columns], [list(map(row.get, columns)) for row in rows])


def show_study(name: str, figures: list[dict[str, Any]]) -> None:
    """Print a study's figures by measure and subset, with the paper's in brackets."""
    cells: dict[str, dict[str, str]] = {}
    for figure in figures:
        paper = "" if figure["paper"] is None else f" ({figure['paper']:g})"
        ours = f"{figure['ours']:.0f}" if figure["ours"] > 1 else f"{figure['ours']:.3f}"
        cells.setdefault(figure["measure"], {})[figure["subset"]] = ours + paper
    subsets = list(dict.fromkeys(figure["subset"] for figure in figures))
    recipe = f", recipe {figures[0]['recipe']}" if figures[0]["recipe"] else ""
    line(f"{name}{recipe} (the paper's figures in brackets)")
    table(("", *subsets), [(measure, *map(row.get, subsets)) for measure, row in cells.items()])
    line("")
