"""The commands that measure the parts around the models: the gates, questions, third parties and changes over time."""

import json
from pathlib import Path

import click

from smallprint.api.arguments import Options
from smallprint.cli import options


@click.command()
@options.fetched_data
@options.as_json
def gates(data: Path, as_json: bool) -> None:
    """Score the gates that tell policies from other pages.

    It reads the sets c3pa, web, history and pages. With --json, it names each page that was misjudged.

    \b
    Example:
      smallprint evaluate gates
    """
    from smallprint.cli import terminal
    from smallprint.jobs.evaluate.gates import score_gates

    rows = [{key: value for key, value in row.items() if as_json or key != "wrong"} for row in score_gates(data)]
    terminal.show_rows(rows, as_json=as_json)


@click.command()
@options.fetched_data
@options.as_json
def questions(data: Path, as_json: bool) -> None:
    """Score five questions that nothing was trained for.

    It reads the set ordinary.

    \b
    Example:
      smallprint evaluate questions
    """
    from smallprint.cli import terminal
    from smallprint.jobs.evaluate.questions import score_questions

    terminal.show_rows(list(score_questions(data)), as_json=as_json)


@click.command()
@options.fetched_data
@options.as_json
def parties(data: Path, as_json: bool) -> None:
    """Score the third parties that are named in 30 policies.

    It reads the set history.

    \b
    Example:
      smallprint evaluate parties
    """
    from smallprint.cli import terminal
    from smallprint.jobs.evaluate.parties import evaluate_parties

    terminal.show_rows(evaluate_parties(data), as_json=as_json)


@click.command()
@options.fetched_data
@options.model_name
@options.as_json
def history(data: Path, model: str | None, as_json: bool) -> None:
    """Score changes, edits and leads against labelled samples.

    It reads the set history. The samples hold what `fast` reports, so another model leaves cases unlabelled.
    --json lists the leads among them.

    \b
    Example:
      smallprint evaluate history --model fast
    """
    from smallprint.cli import terminal
    from smallprint.jobs.evaluate.history import LAWS, score_history

    chosen = Options(model=model, tasks="mandates,flows", rules=LAWS)
    figures = score_history(data, chosen.reading(), chosen.work(), chosen.laws())
    if as_json:
        click.echo(json.dumps(figures))
    else:
        terminal.show_scores({"count": {name: value for name, value in figures.items() if name != "unlabelled"}})
