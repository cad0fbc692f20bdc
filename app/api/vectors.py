"""Word vectors, in Python."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from smallprint.api.arguments import Place, as_list, as_settings
from smallprint.conf.errors import InputError
from smallprint.conf.profile import load_profile
from smallprint.conf.vectors import Embedding


def embed(
    lake: Place,
    *,
    name: str = "default",
    dimensions: int | Sequence[int] = 100,
    samples: int | Sequence[int] = (),
    epochs: int = 5,
    method: str = "skipgram",
    min_count: int = 5,
    profile: Place = "local",
    verbose: bool = False,
) -> dict[str, dict[str, Any]]:
    """Train a set of fastText vectors for each dimension and sample size. Returns each one's settings and folder."""
    from smallprint.jobs.embed.job import embed
    from smallprint.jobs.runtime.engines import Engines
    from smallprint.lake.vectors import stored_vectors
    from smallprint.lake.writer import writing

    sweep = list(dict.fromkeys((width, texts) for width in as_list(dimensions) for texts in as_list(samples) or [None]))
    shared = {"epochs": epochs, "method": method, "least_count": min_count}
    settings = [
        as_settings(
            Embedding,
            name=f"{name}-{width}d-{texts or 'all'}" if len(sweep) > 1 else name,
            dimensions=width,
            texts=texts,
            **shared,
        )
        for width, texts in sweep
    ]
    engines = Engines(load_profile(profile), verbose=verbose)
    with writing(lake) as writer, engines:
        embed(writer, settings, engines)
    stored = stored_vectors(writer)
    return {each.name: stored[each.name] for each in settings}


def neighbours(lake: Place, word: str, *, name: str | None = None, count: int = 10) -> list[tuple[str, float]]:
    """Return the words whose vectors are nearest to a word's, each with its cosine."""
    from smallprint.lake.lake import Lake
    from smallprint.lake.vectors import read_vectors
    from smallprint.udfs.text.vectors import Vectors

    vectors, word = Vectors(*read_vectors(Lake.open(lake), name)), word.strip().lower()
    if word not in vectors.row_of:
        close = get_close_matches(word, vectors.words)
        raise InputError(f"The vectors have no word {word!r}." + (f" They have: {', '.join(close)}." if close else ""))
    return vectors.nearest(word, count)
