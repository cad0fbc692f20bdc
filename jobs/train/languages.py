"""Trains the weights of each language besides English."""

from pathlib import Path
from typing import Any

from smallprint.conf.language import load_languages
from smallprint.jobs.datasets.languages import read_language
from smallprint.jobs.runtime.progress import say
from smallprint.udfs.learn.fit_language import fit_language


def train_languages(data: Path) -> list[dict[str, Any]]:
    """Return the arrays of every language that has a folder, in the order of their codes."""
    trained = []
    for code, language in load_languages().items():
        examples, topics = read_language(data, code)
        say(f"train: {len(examples.passages):,} passages in {language.name}")
        trained.append(fit_language(examples, topics, code).arrays())
    return trained
