"""The commands that measure models, and repeat the papers' studies."""

import json
from pathlib import Path
from typing import Any

import click

from smallprint.api import texts
from smallprint.cli import evaluate_parts, options
from smallprint.cli.models import require_packages, trainers_of, where_to_train
from smallprint.cli.sections import SectionedGroup
from smallprint.conf.errors import InputError
from smallprint.conf.language import readable_languages
from smallprint.conf.recipe import load_recipe

_BENCHMARKS = (
    *("ordinary", "gdpr-apps", *readable_languages()),
    *("c3pa", "opp115", "policyie", "gkc", "piextract", "terms", "sharing"),
)
_STUDIES = ("agreement", "prevalence", "keywords", "embeddings", "splits", "opp-model")
_SPAN_SPLITS = ("random", "by-policy", "brokers-to-websites", "websites-to-brokers")
_METHODS = ("combined", "bert", "hmm", "dp", "srl", "ci-srl", "qa")
_OVER_VECTORS = ("logistic", "cbow", "cnn")
_split = click.option("--split", default="test", type=click.Choice(["dev", "test"]))


def _data(what: str) -> Any:
    """Return a required --data option whose help is `what`."""
    return click.option("--data", required=True, type=options.PATH, help=what)


_SECTIONS = {
    "Measure a model": ("benchmark", "mandates", "practices", "flows", "roles"),
    "Measure the steps around the model": ("gates", "questions", "parties", "history"),
    "Repeat a paper's studies": ("c3pa", "embeddings"),
}


@click.group(
    cls=SectionedGroup,
    sections=_SECTIONS,
    commands=[evaluate_parts.gates, evaluate_parts.questions, evaluate_parts.parties, evaluate_parts.history],
)
def evaluate() -> None:
    """Measure a model, or repeat a paper's studies."""


@evaluate.command()
@click.argument("names", nargs=-1, type=click.Choice(_BENCHMARKS), metavar="[SET]...")
@options.fetched_data
@_split
@options.model_name
@click.option("--predictions", type=options.PATH, help="Score these lines of `check --json`, or of another tool.")
@click.option("--inputs", "lists_inputs", is_flag=True, help="Only print the files to give that tool.")
@options.as_json
def benchmark(
    names: tuple[str, ...],
    data: Path,
    split: str,
    model: str | None,
    predictions: Path | None,
    lists_inputs: bool,
    as_json: bool,
) -> None:
    """Give the docs' accuracy figures for a model, or for another tool's output.

    SET is ordinary, gdpr-apps, c3pa, opp115, policyie, gkc, piextract, terms, sharing, or a language's code.
    Default: all that --data has.

    \b
    Examples:
      smallprint evaluate benchmark
      smallprint evaluate benchmark ordinary c3pa --model fast --json
      smallprint evaluate benchmark ordinary --predictions theirs.jsonl
    """
    from smallprint.jobs.datasets.splits import json_lines
    from smallprint.jobs.evaluate.benchmarks import BENCHMARKS, read_parts
    from smallprint.jobs.evaluate.results import as_results

    if predictions and (model or len(names) != 1):
        raise click.UsageError("With --predictions, name the one set that they are for, and no --model.")
    parts, lacking = read_parts(names or _BENCHMARKS, data, split)
    if lacking and (names or not parts):
        raise InputError(lacking)
    if lacking:
        click.echo(lacking, err=True)
    for name, part in parts.items():
        if lists_inputs:
            click.echo("\n".join(map(str, part.inputs)))
            continue
        chosen, origin = BENCHMARKS[name], str(predictions or "the model")
        rows = json_lines(predictions) if predictions else texts.check(part.inputs, model=model, **chosen.options)
        _show_benchmark(name, split, chosen.score(part, as_results(rows, origin), origin), as_json)


def _show_benchmark(name: str, split: str, figures: dict[str, Any], as_json: bool) -> None:
    """Print the figures of one data set, overall and by label."""
    from smallprint.cli import terminal

    if as_json:
        click.echo(json.dumps({"set": name, "split": split} | figures))
        return
    terminal.show_scores({f"{name} {split}": figures})
    if by_label := figures.get("by_label"):
        terminal.line("")
        terminal.show_rows([{"label": label} | row for label, row in by_label.items()])
    terminal.line("")


def _show(task: str, model: str | None, items: list[Any], as_json: bool) -> None:
    """Score the model on the labelled `items` of a task, and print the scores."""
    from smallprint.jobs.evaluate.scores import scorer
    from smallprint.jobs.model_source import find_model

    _print(scorer(task, find_model(model), threads=1)(items), as_json)


def _print(scores: dict[str, Any], as_json: bool) -> None:
    """Print scores as JSON or as a table."""
    from smallprint.cli import terminal

    if as_json:
        click.echo(json.dumps(scores))
    else:
        terminal.show_scores({"value": scores | scores.get("by_practice", {})})


@evaluate.command()
@_data("Policies labelled by the guide, C3PA, or a Label Studio export, which is scored whole.")
@_split
@options.model_name
@options.as_json
def mandates(data: Path, split: str, model: str | None, as_json: bool) -> None:
    """Score a tagger against labelled policies.

    \b
    Example:
      smallprint evaluate mandates --data data/c3pa --model fast
    """
    from smallprint.jobs.evaluate.disclosures import evaluate_disclosures
    from smallprint.jobs.model_source import find_model

    _print(evaluate_disclosures(find_model(model), data, split), as_json)


@evaluate.command()
@_data("A folder of PropBank roles, with train.jsonl, dev.jsonl and test.jsonl.")
@_split
@options.model_name
@options.as_json
def roles(data: Path, split: str, model: str | None, as_json: bool) -> None:
    """Score semantic roles, with the verbs given and found.

    \b
    Example:
      smallprint evaluate roles --data data/flows/ewt-propbank
    """
    from smallprint.jobs.datasets.tasks import read_sets

    _show("roles", model, getattr(read_sets("roles", data)["propbank"], split), as_json)


@evaluate.command()
@_data("A folder with PolicyIE and GKC-CI, or a CoNLL-2003 file.")
@_split
@options.model_name
@click.option(
    "--flow-method", "methods", multiple=True, type=click.Choice(_METHODS), help="May be repeated. Default: all."
)
@click.option("--qa-model", default="distilbert/distilbert-base-cased-distilled-squad", show_default=True)
@options.srl_archive
@click.option("--out", metavar="LAKE", help="Also store the table, as studies/flows.parquet.")
@options.as_json
@options.profile
def flows(
    data: Path,
    split: str,
    model: str | None,
    methods: tuple[str, ...],
    out: str | None,
    as_json: bool,
    profile: str,
    **more: Any,
) -> None:
    """Score each method of finding flows, by word and by phrase.

    \b
    Example:
      smallprint evaluate flows --data data/flows --flow-method combined --flow-method ci-srl
    """
    require_packages(*(("torch", "transformers") if "qa" in (methods or _METHODS) else ()))
    from smallprint.cli import terminal
    from smallprint.cluster.machine import cores
    from smallprint.conf.profile import load_profile
    from smallprint.jobs.evaluate.flows import evaluate_flows
    from smallprint.jobs.model_source import find_model
    from smallprint.jobs.studies.figure import store_study
    from smallprint.lake.storage import Storage

    threads = cores(load_profile(profile))
    rows = list(evaluate_flows(data, split, find_model(model), methods or _METHODS, threads=threads, **more))
    if out:
        store_study(Storage(out), "flows", rows)
    terminal.show_rows(rows, as_json=as_json)


@evaluate.command()
@_data("A copy of OPP-115.")
@click.option(
    "--classifier", "classifiers", multiple=True, type=click.Choice([*_OVER_VECTORS, "bert"]), help="May be repeated."
)
@click.option(
    "--vectors", multiple=True, metavar="NAME|FILE", help="A set in the lake, or a GloVe or word2vec text file."
)
@click.option("--split", "splits", multiple=True, type=click.Choice(["published", "policy"]), help="Default: both.")
@click.option("--folds", default=5, type=click.IntRange(1, 5), help="How many of the five to run.")
@click.option(
    "--recipe", default="practices-small", metavar="NAME|FILE", help="For bert. `practices-paper` is BERT-base."
)
@click.option("--out", metavar="LAKE", help="Holds named vectors, and takes checkpoints and the table.")
@options.model_name
@options.as_json
@where_to_train
def practices(
    data: Path,
    classifiers: tuple[str, ...],
    vectors: tuple[str, ...],
    splits: tuple[str, ...],
    folds: int,
    recipe: str,
    out: str | None,
    model: str | None,
    as_json: bool,
    **where: Any,
) -> None:
    """Cross-validate classifiers of data practices, or score a model.

    With neither --classifier nor --vectors, --model is scored on the test split that it was not trained on.

    \b
    Examples:
      smallprint evaluate practices --data data/opp115
      smallprint evaluate practices --data data/opp115 --out lake --vectors default --vectors glove.6B.50d.txt
      smallprint evaluate practices --data data/opp115 --out lake --classifier bert --split policy
    """
    from smallprint.cli import terminal
    from smallprint.jobs.datasets.tasks import read_sets

    if not classifiers and not vectors:
        _show("practices", model, read_sets("practices", data)["opp115"].test, as_json)
        return
    if not out and ("bert" in classifiers or not vectors or not all(Path(name).is_file() for name in vectors)):
        raise click.UsageError("Give --out LAKE. Only vectors from a file that exists need none.")
    require_packages("sklearn", "torch", "transformers")
    from smallprint.jobs.studies.practices import cross_validate

    trainers = trainers_of(out or "", **where)
    rows = cross_validate(
        data, classifiers or _OVER_VECTORS, vectors or ["default"], splits, folds, load_recipe(recipe), trainers
    )
    terminal.show_rows(rows, as_json=as_json)


@evaluate.command()
@click.argument("lake")
@_data("A copy of OPP-115.")
@click.option("--glove", required=True, metavar="FILE", help="Generic vectors, as GloVe or word2vec text.")
@click.option(
    "--size",
    "sizes",
    multiple=True,
    default=(300, 1000, 3000, 10_000),
    type=click.IntRange(1),
    show_default=True,
    help="Texts in a sample. All of the lake is tried too.",
)
@click.option(
    "--sample", default=10_000, type=click.IntRange(1), show_default=True, help="Texts for the study of dimensions."
)
@click.option("--epochs", default=1, type=click.IntRange(1), show_default=True)
@options.engine
def embeddings(lake: str, data: Path, glove: str, profile: str, verbose: bool, **sweep: Any) -> None:
    """Repeat the studies of in-domain vectors, on the policies of LAKE.

    \b
    Example:
      smallprint evaluate embeddings lake --data data/opp115 --glove glove.6B.50d.txt
    """
    require_packages("sklearn", "torch")
    from smallprint.cli import terminal
    from smallprint.jobs.datasets.opp115 import Opp115
    from smallprint.jobs.studies.embeddings import run_studies

    for name, rows in run_studies(Opp115(data), glove, trainers_of(lake, profile, verbose=verbose), **sweep).items():
        terminal.line(f"By {name}")
        terminal.show_rows([row for row in rows if row["measure"] in ("macro", "micro")])
    terminal.line(f"Tables by practice, and the plots, are in {lake}/studies.")


@evaluate.command()
@_data("A copy of C3PA.")
@click.option("--opp115", type=options.PATH, help="A copy of OPP-115, which three of the studies need.")
@options.out
@click.option("--study", "studies", multiple=True, type=click.Choice(_STUDIES), help="May be repeated. Default: all.")
@click.option(
    "--split",
    "splits",
    multiple=True,
    type=click.Choice(_SPAN_SPLITS),
    help="For the study `splits`, which trains a model for each. May be repeated. Default: all.",
)
@click.option("--recipe", default="c3pa-small", metavar="NAME|FILE", help="`c3pa-paper` is the paper's DistilBERT.")
@where_to_train
def c3pa(
    data: Path,
    opp115: Path | None,
    out: str,
    studies: tuple[str, ...],
    recipe: str,
    splits: tuple[str, ...] = (),
    **where: Any,
) -> None:
    """Repeat the studies of the C3PA paper, beside its figures.

    \b
    Example:
      smallprint evaluate c3pa --data data/c3pa --opp115 data/opp115 --out lake
    """
    require_packages("sklearn", "torch", "transformers")
    from smallprint.cli import terminal
    from smallprint.jobs.studies.c3pa import run_studies

    chosen, trainers = [split.replace("-", " ") for split in dict.fromkeys(splits)], trainers_of(out, **where)
    for name, table in run_studies(studies or _STUDIES, data, opp115, load_recipe(recipe), trainers, chosen):
        terminal.show_study(name, table.to_pylist())
