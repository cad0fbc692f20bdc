"""Repeats the studies of the C3PA paper, and stores each figure beside the paper's."""

import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import pyarrow as pa

from smallprint.conf.errors import InputError
from smallprint.conf.recipe import Recipe
from smallprint.conf.settings import FOLDER
from smallprint.jobs.datasets.c3pa import C3pa
from smallprint.jobs.datasets.opp115 import Opp115
from smallprint.jobs.studies import c3pa_corpus
from smallprint.jobs.studies.c3pa_spans import SpanStudies
from smallprint.jobs.studies.figure import Figure, store_study
from smallprint.jobs.train.trainers import Trainers
from smallprint.lake.storage import Storage

_NEED_OPP115 = ("keywords", "embeddings", "opp-model")
_USE_RECIPE = ("splits", "opp-model")
_SCHEMA = pa.schema(
    {"measure": pa.string(), "subset": pa.string(), "ours": pa.float64(), "paper": pa.float64(), "recipe": pa.string()}
)


def run_studies(
    names: Sequence[str],
    data: Path,
    opp115_data: Path | None,
    recipe: Recipe,
    trainers: Trainers,
    splits: Sequence[str] = (),
) -> Iterator[tuple[str, pa.Table]]:
    """Run each named study, store it as `studies/c3pa-<name>.parquet` in the lake, and yield its name and table."""
    if not opp115_data and (needy := [name for name in names if name in _NEED_OPP115]):
        raise InputError(f"The study {needy[0]} needs --opp115. `smallprint datasets opp115` gets it.")
    if not (encoder := recipe.encoder):
        raise InputError(f"The recipe {recipe.name} has no encoder. Use c3pa-small or c3pa-paper.")
    c3pa, opp115 = C3pa(data), Opp115(opp115_data) if opp115_data else None
    policies = cache(c3pa.policies)
    on_spans = cache(lambda: SpanStudies(c3pa, encoder, recipe.seed, trainers))
    studies: dict[str, Callable[..., Iterable[Figure]]] = {
        "agreement": lambda _: c3pa_corpus.agreement(policies()),
        "prevalence": lambda _: c3pa_corpus.prevalence(policies()),
        "keywords": lambda opp115: c3pa_corpus.keywords(policies(), opp115),
        "embeddings": lambda opp115: on_spans().embeddings(opp115),
        "splits": lambda _: on_spans().splits(splits),
        "opp-model": lambda opp115: on_spans().opp_model(opp115),
    }
    published = tomllib.loads((FOLDER / "published" / "c3pa.toml").read_text())
    for name in names:
        rows = [
            {
                "measure": figure.measure,
                "subset": figure.subset,
                "ours": float(figure.value),
                "paper": published[name].get(figure.subset, {}).get(figure.measure),
                "recipe": recipe.name if name in _USE_RECIPE else None,
            }
            for figure in studies[name](opp115)
        ]
        yield name, store_study(Storage(trainers.lake), f"c3pa-{name}", rows, _SCHEMA)
