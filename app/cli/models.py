"""The commands that make models and vectors, and try them."""

import importlib.util
import json
import sys
from pathlib import Path
from typing import Any

import click

from smallprint.api import texts, vectors
from smallprint.cli import options
from smallprint.conf.errors import InputError
from smallprint.conf.label import load_labels
from smallprint.conf.printable import printable
from smallprint.conf.profile import load_profile
from smallprint.conf.recipe import load_recipe

where_to_train = options.combined(
    click.option("--workers", default=1, type=click.IntRange(1), help="Ray Train workers."),
    click.option("--gpu", is_flag=True, help="Give each worker a GPU."),
    options.engine,
)


def require_packages(*modules: str) -> None:
    """Raise InputError, with the command that installs it, if one of training's optional packages is missing."""
    if missing := [module for module in modules if not importlib.util.find_spec(module)]:
        raise InputError(f"This needs {missing[0]}. Run `pip install '.[train]'` in the checkout.")


def trainers_of(lake: str, profile: str, **where: Any) -> Any:
    """Return the Ray Train workers that the options of `where_to_train` describe. Checkpoints go to `lake`."""
    from smallprint.jobs.train.trainers import Trainers

    return Trainers(lake, load_profile(profile), **where)


@click.command()
@click.argument("task")
@click.option("--data", required=True, type=options.PATH, help="The task's data, or a folder of data sets.")
@click.option("--out", required=True, type=options.PATH, help="The folder of the new model.")
@click.option("--recipe", default="default", metavar="NAME|FILE", help="`default`, `fast`, `fast-open` or a TOML file.")
@click.option("--lake", metavar="LAKE", help="Where checkpoints go. Default: OUT-lake.")
@click.option("--labels", multiple=True, metavar="FILE", help="Labels of your own, in TOML. May be repeated.")
@where_to_train
def train(
    task: str, data: Path, out: Path, recipe: str, lake: str | None, labels: tuple[str, ...], **where: Any
) -> None:
    """Train a model. TASK is mandates, practices, flows or roles, several with commas, or all.

    The tasks common, stances, scope, audience, languages, parties, edits, question-encoder, question-words and
    question-scorer rebuild the bundled weights that all models share.

    Run again after a stop, the same command resumes from its last checkpoint.

    \b
    Examples:
      smallprint train all --data data --out my-model --workers 2 --gpu
      smallprint train mandates --recipe fast --data label-studio.json --out my-fast
      smallprint train flows --data statements.conll --out my-flows
    """
    require_packages("sklearn")
    from smallprint.jobs.train.common import COMMON_TASKS, train_common

    settings = load_recipe(recipe)
    if task in ("question-encoder", "stances") or (settings.encoder and task not in COMMON_TASKS):
        require_packages("torch", "transformers", "onnxscript")
    if task in COMMON_TASKS:
        click.echo(printable(f"Wrote {', '.join(train_common(data, out, task))} in {out}"))
        return
    from smallprint.cli import terminal
    from smallprint.jobs.train.job import train_model, trainable_tasks

    trainers = trainers_of(lake or f"{out.resolve()}-lake", **where)
    tasks, name = trainable_tasks(task, settings), Path(recipe).name
    model = train_model(tasks, data, out, settings, trainers, recipe_name=name, labels=load_labels(labels))
    for name, scores in model.scores.items():
        terminal.line(name)
        terminal.show_scores(scores)
    terminal.line(f"Model {model.id} is in {model.path}")


@click.command()
@click.argument("name", required=False)
@click.option("--to", default="data", type=options.PATH, help="The data folder. Default: data.")
@click.option("--from", "source", metavar="DIR|FILE|URL", help="A copy to read in place of the set's home.")
@click.option("--mirror", metavar="URL", help="An address that stands in for https://github.com.")
def datasets(name: str | None, to: Path, source: str | None, mirror: str | None) -> None:
    """Get public data sets from their authors, or list them. NAME is a set, several with commas, or all.

    A set brings those that it needs, and one that is there already is left as it is.

    \b
    Examples:
      smallprint datasets all
      smallprint datasets ordinary,gdpr-apps --to data
      smallprint datasets opp115 --from OPP-115_v1_0.zip
    """
    from smallprint.jobs.datasets.catalogue import DATASETS
    from smallprint.jobs.datasets.fetch import get_datasets
    from smallprint.jobs.datasets.homes import GITHUB

    if not name:
        for known, dataset in DATASETS.items():
            click.echo("\n  ".join((f"{known}: {dataset.terms}", *map(str, dataset.homes))))
        return
    names = list(DATASETS) if name == "all" else [each.strip() for each in name.split(",")]
    if unknown := [each for each in names if each not in DATASETS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of: all, {', '.join(DATASETS)}", param_hint="NAME")
    if source and len(names) > 1:
        raise click.UsageError("--from is a copy of one set, so name only that one.")
    shown = set()
    for folder in get_datasets(names, to, source, github=mirror or GITHUB):
        if folder not in shown:
            click.echo(printable(str(folder)))
        shown.add(folder)


@click.command()
@click.argument("lake")
@click.option("--name", default="default", show_default=True, help="In a sweep, each set's name starts with it.")
@click.option("--dim", "dimensions", multiple=True, default=[100], type=int, show_default=True, help="May be repeated.")
@click.option(
    "--sample", "samples", multiple=True, type=int, help="Use this many texts. May be repeated. Default: all."
)
@click.option("--epochs", default=5, show_default=True)
@click.option("--method", default="skipgram", type=click.Choice(["skipgram", "cbow"]), show_default=True)
@click.option("--min-count", default=5, show_default=True, help="Rarer words get no vector of their own.")
@options.engine
def embed(**arguments: Any) -> None:
    """Train fastText vectors on the lake's policies, on Spark.

    \b
    Examples:
      smallprint embed lake
      smallprint embed lake --name sweep --dim 50 --dim 300 --sample 1000 --sample 20000
    """
    from smallprint.cli import terminal

    shown = ("name", "dimensions", "texts", "tokens", "words", "folder")
    terminal.table(shown, [[about[key] for key in shown] for about in vectors.embed(**arguments).values()])


@click.command()
@click.argument("lake")
@click.argument("word")
@click.option("--name", help="Of the vectors, if the lake has several.")
@click.option("--count", default=10, type=click.IntRange(1), show_default=True)
def neighbours(**arguments: Any) -> None:
    """Show the words whose vectors are nearest to a word's.

    \b
    Example:
      smallprint neighbours lake cookies
    """
    from smallprint.cli import terminal

    terminal.table(("Word", "Cosine"), vectors.neighbours(**arguments))


@click.command()
@click.argument("sentences", nargs=-1, metavar="[SENTENCE]...")
@options.model_name
@options.srl_archive
def roles(sentences: tuple[str, ...], **arguments: Any) -> None:
    """Print semantic roles, as AllenNLP's predictor did. With no SENTENCE, each line of standard input is one.

    \b
    Example:
      smallprint roles "We share your location with advertisers."
    """
    given = sentences or [line for line in sys.stdin if line.strip()]
    for result in texts.roles(given, **arguments):
        click.echo(json.dumps(result))


COMMANDS = [train, datasets, embed, neighbours, roles]
