"""The commands that make and measure models."""

import importlib.util
import json
from pathlib import Path
from typing import Any

import click

from smallprint import options
from smallprint.conf.errors import InputError
from smallprint.conf.recipe import load_recipe
from smallprint.conf.settings import load_profile

_STUDIES = ("agreement", "prevalence", "keywords", "embeddings", "splits", "opp-model")
_FOLDER = click.Path(path_type=Path)
_data = click.option("--data", required=True, type=_FOLDER, help="A copy of C3PA, or a Label Studio export (JSON).")
_workers = click.option("--workers", default=1, type=click.IntRange(1), help="Ray Train workers.")
_gpu = click.option("--gpu", is_flag=True, help="Give each worker a GPU.")


def _require(*modules: str) -> None:
    if missing := [module for module in modules if not importlib.util.find_spec(module)]:
        raise InputError(f"This needs {missing[0]}. Run `pip install '.[train]'` in the checkout.")


def _trainers(lake: str, profile: str, **where: Any) -> Any:
    from smallprint.jobs.train.trainers import Trainers

    return Trainers(lake, load_profile(profile), **where)


@click.command()
@click.argument("task", type=click.Choice(["mandates"]), metavar="TASK")
@_data
@click.option("--out", required=True, type=_FOLDER, help="The model folder to write.")
@click.option("--recipe", default="default", metavar="NAME|FILE", help="`default`, `fast`, or a TOML file.")
@click.option("--lake", metavar="LAKE", help="Where checkpoints go. Default: OUT-lake.")
@_workers
@_gpu
@options.engine
def train(task: str, data: Path, out: Path, recipe: str, lake: str | None, **where: Any) -> None:
    """Train a model. TASK is `mandates`.

    Run again after a stop, the same command resumes from its last checkpoint.

    \b
    Examples:
      smallprint train mandates --recipe fast --data data/c3pa --out my-fast
      smallprint train mandates --data labels.json --out my-model --workers 2 --gpu
    """
    settings = load_recipe(recipe)
    _require("scipy", *(("torch", "transformers", "onnxscript") if settings.encoder else ()))
    from smallprint import terminal
    from smallprint.jobs.train.mandates import train_mandates

    trainers = _trainers(lake or f"{out.resolve()}-lake", **where)
    model = train_mandates(data, out, settings, trainers, recipe_name=Path(recipe).name)
    terminal.show_scores(model.scores)
    terminal.line(f"Model {model.id} is in {model.path}")


@click.group()
def evaluate() -> None:
    """Measure a model, or repeat a paper's studies."""


@evaluate.command()
@_data
@click.option("--split", default="test", type=click.Choice(["dev", "test"]), help="Of C3PA. An export is scored whole.")
@click.option("--model", metavar="NAME|DIR|URL", help="`default`, `fast`, or a model of your own.")
@options.as_json
def mandates(data: Path, split: str, model: str | None, as_json: bool) -> None:
    """Score a tagger against labelled policies.

    \b
    Example:
      smallprint evaluate mandates --data data/c3pa --model fast
    """
    from smallprint import terminal
    from smallprint.jobs.model_source import find_model
    from smallprint.jobs.train.labels import read_policies
    from smallprint.udfs.scoring import score_tagger
    from smallprint.udfs.tagging.tagger import Tagger

    scores = score_tagger(Tagger.load(find_model(model)), read_policies(data, split))
    if as_json:
        click.echo(json.dumps(scores))
    else:
        terminal.show_scores({"value": scores})


@evaluate.command()
@click.option("--data", required=True, type=_FOLDER, help="A copy of C3PA.")
@click.option("--opp115", type=_FOLDER, help="A copy of OPP-115, which three of the studies need.")
@options.out
@click.option("--study", "studies", multiple=True, type=click.Choice(_STUDIES), help="May be repeated. Default: all.")
@click.option("--recipe", default="c3pa-small", metavar="NAME|FILE", help="`c3pa-paper` is the paper's, for a GPU.")
@_workers
@_gpu
@options.engine
def c3pa(data: Path, opp115: Path | None, out: str, studies: tuple[str, ...], recipe: str, **where: Any) -> None:
    """Repeat the studies of the C3PA paper, beside its figures.

    \b
    Example:
      smallprint evaluate c3pa --data data/c3pa --opp115 data/opp115 --out lake
    """
    _require("sklearn", "torch", "transformers")
    from smallprint import terminal
    from smallprint.jobs.evaluate.c3pa import run_studies

    for name, table in run_studies(studies or _STUDIES, data, opp115, load_recipe(recipe), _trainers(out, **where)):
        terminal.show_study(name, table.to_pylist())


@click.command()
@click.argument("name", required=False, type=click.Choice(["c3pa", "opp115"]))
@click.option("--to", default="data", type=_FOLDER, help="The set goes to a folder of its name in here.")
@click.option("--from", "source", metavar="DIR|FILE|URL", help="A copy to read in place of the set's home.")
def datasets(name: str | None, to: Path, source: str | None) -> None:
    """Get a public data set, or list them.

    \b
    Examples:
      smallprint datasets c3pa
      smallprint datasets opp115 --from OPP-115_v1_0.zip
    """
    from smallprint.jobs.datasets import DATASETS, get_dataset

    if name:
        click.echo(DATASETS[name].terms, err=True)
        click.echo(get_dataset(name, to, source))
    else:
        for known, dataset in DATASETS.items():
            click.echo(f"{known}: {dataset.terms}\n  {dataset.home}")


COMMANDS = [train, evaluate, datasets]
