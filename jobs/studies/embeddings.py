"""Repeats the studies of Kumar et al. (2019): what in-domain vectors are worth, by dimension and by corpus size."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from smallprint.conf.vectors import Embedding
from smallprint.jobs.datasets.opp115 import Opp115
from smallprint.jobs.embed.job import embed
from smallprint.jobs.report.charts import figure_bytes, new_figure
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.studies.figure import store_study
from smallprint.jobs.studies.practices import FOLDS, Folds, find_vectors, over_vectors
from smallprint.jobs.train.trainers import Trainers
from smallprint.lake.outputs import Output
from smallprint.lake.vectors import stored_vectors
from smallprint.lake.writer import writing
from smallprint.udfs.text.vectors import Vectors

Row = dict[str, Any]
GLOVE = "generic"
_DIMENSIONS = (50, 100, 300)
_TERMS = "party cookies track browser data collection".split()
_COMPANY = "privacy third food birthday cake race computer information gather museum".split()


def run_studies(
    opp115: Opp115, generic_file: str, trainers: Trainers, *, sizes: Sequence[int], sample: int, epochs: int
) -> dict[str, list[Row]]:
    """Run and store the studies of domain, of size at the generic dimension, and of dimension on `sample` texts."""
    vectors = {GLOVE: find_vectors(generic_file, trainers.lake)}
    split = Folds.of(opp115, "published" if opp115.has_published_split else "policy")

    def setting(dimensions: int, texts: int | None) -> Embedding:
        return Embedding(
            name=f"study-{dimensions}d-{texts or 'all'}", dimensions=dimensions, texts=texts, epochs=epochs
        )

    by_size = [setting(vectors[GLOVE].matrix.shape[1], texts) for texts in (*sorted(set(sizes)), None)]
    by_dimension, whole = [setting(dimensions, sample) for dimensions in _DIMENSIONS], by_size[-1].name
    settings = {each.name: each for each in by_size + by_dimension}
    with writing(trainers.lake) as lake, Engines(trainers.profile, verbose=trainers.verbose) as engines:
        embed(lake, list(settings.values()), engines)
    about = stored_vectors(lake)
    vectors |= {name: find_vectors(name, trainers.lake) for name in settings}
    runs = [(classifier, name, split) for name in vectors for classifier in ("logistic", "cbow")]
    with engines.ray():
        rows = list(over_vectors(runs, vectors, FOLDS))
    for row in rows:
        own = about.get(row["vectors"], {})
        row |= {
            "dimensions": vectors[row["vectors"]].matrix.shape[1],
            "texts": own.get("texts"),
            "tokens": own.get("tokens"),
        }
    names = {"domain": [GLOVE, whole], "dimension": [s.name for s in by_dimension], "size": [s.name for s in by_size]}
    studies = {study: [row for name in own for row in rows if row["vectors"] == name] for study, own in names.items()}
    for study, own_rows in studies.items():
        store_study(lake.storage, f"embeddings-{study}", own_rows)
    pictures = {
        "scores": _scores_chart(studies),
        "terms": _terms_chart({GLOVE: vectors[GLOVE], "in-domain": vectors[whole]}),
    }
    for name, content in pictures.items():
        Output(lake.storage, f"studies/embeddings-{name}.png").write(content, media_type="image/png")
    return studies


def _scores_chart(studies: dict[str, list[Row]]) -> bytes:
    figure = new_figure(9, 3.4)
    panels = figure.subplots(1, 2, sharey=True)
    macro = {study: [row for row in rows if row["measure"] == "macro"] for study, rows in studies.items()}
    for axes, study, column in zip(panels, ("size", "dimension"), ("texts", "dimensions"), strict=True):
        for classifier, marker in (("logistic", "s"), ("cbow", "o")):
            own = [row for row in macro[study] if row["classifier"] == classifier]
            points = ([row[key] for row in own] for key in (column, "test_mean", "test_deviation"))
            drawn = axes.errorbar(*points, marker=marker, capsize=3, label=classifier)
            generic = next(row for row in macro["domain"] if row["classifier"] == classifier)
            axes.axhline(
                generic["test_mean"],
                color=drawn[0].get_color(),
                linestyle="--" if marker == "s" else ":",
                label=f"{classifier}, generic",
            )
        axes.set(xlabel=column.capitalize(), xscale="log" if study == "size" else "linear")
    panels[0].set_ylabel("Macro F1 on test")
    panels[1].legend()
    return figure_bytes(figure, "png")


def _terms_chart(spaces: dict[str, Vectors]) -> bytes:
    """Plot privacy terms among the words that go with them in policies or in everyday English, as a PNG."""
    figure = new_figure(9, 4)
    shared = [word for word in _TERMS + _COMPANY if all(word in space.row_of for space in spaces.values())]
    for axes, (name, space) in zip(figure.subplots(1, 2), spaces.items(), strict=True):
        axes.set(title=name.capitalize(), xticks=[], yticks=[])
        axes.margins(0.25, 0.1)
        if len(shared) < 3:
            continue
        points = space.matrix[[space.row_of[word] for word in shared]]
        points = points / np.linalg.norm(points, axis=1, keepdims=True)
        points -= points.mean(axis=0)
        for word, (x, y) in zip(shared, points @ np.linalg.svd(points)[2][:2].T, strict=True):
            is_term = word in _TERMS
            axes.plot(x, y, "o" if is_term else "x", color="C0" if is_term else "grey")
            style: Row = {"ha": "right", "weight": "bold"} if is_term else {"color": "grey", "size": 8}
            axes.annotate(word, (x, y), (-5 if is_term else 5, -3), textcoords="offset points", **style)
    return figure_bytes(figure, "png")
