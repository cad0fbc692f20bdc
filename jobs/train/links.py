"""Fits the linker of data and receivers, `links.npz`, which serves every model."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.links import read_links
from smallprint.models.folder import ModelFolder
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.sharing.aspects import LinkedText
from smallprint.udfs.annotate.sharing.finder import SharingFinder
from smallprint.udfs.annotate.sharing.passages import ScoredPassage
from smallprint.udfs.learn.fit_links import fit_linker


def train_links(data: Path) -> list[dict[str, Any]]:
    """Fit the linker on the scores of both bundled models, so that it suits either."""
    require_datasets(["history", "web", "c3pa"], data)
    texts = list(read_links(data))
    scored = (pair for name in ("fast", "default") for pair in zip(_scored(texts, name), texts, strict=True))
    return [fit_linker(scored).arrays()]


def _scored(texts: Sequence[LinkedText], model_name: str) -> Iterator[list[ScoredPassage]]:
    model = ModelFolder.open(model_name)
    encoder = Encoder(model) if model.manifest.get("encoder") else None
    finder = SharingFinder.load(model, encoder)
    assert finder
    for text in texts:
        yield finder.score(text.segments, next(encoder.encode([text.segments], finder.heads)) if encoder else None)
