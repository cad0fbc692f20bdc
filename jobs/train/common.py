"""Trains the bundled weights that serve every model: those in `models/*_weights`."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from smallprint.conf import language
from smallprint.conf.label import bundled_labels
from smallprint.jobs.datasets import written
from smallprint.jobs.datasets.examples import import_examples
from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.gate_pages import read_gate_pages, read_written_pages
from smallprint.jobs.datasets.parties import read_named_pages, read_written_names
from smallprint.jobs.datasets.stances import read_scopes
from smallprint.jobs.train.audience import train_audience
from smallprint.jobs.train.edits import train_edits
from smallprint.jobs.train.languages import train_languages
from smallprint.jobs.train.questions import export_encoder, train_scorer, train_words
from smallprint.lake.outputs import Output
from smallprint.models import stances
from smallprint.models.common import AUDIENCE, DATES, EDITS, FOLDER, GATE, PARTIES
from smallprint.models.folder import TOKENIZER, WEIGHTS
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.learn.fit_dates import fit_dates
from smallprint.udfs.learn.fit_gate import fit_gate, gate_page
from smallprint.udfs.learn.fit_parties import fit_parties
from smallprint.udfs.learn.fit_scope import fit_scope
from smallprint.udfs.questions import encoder
from smallprint.udfs.questions.cues import BACKGROUND
from smallprint.udfs.questions.scorer import SCORER
from smallprint.udfs.questions.vocabulary import WORDS


def _train_gate_and_dates(data: Path) -> list[dict[str, Any]]:
    require_datasets(["ordinary", "labels"], data)
    labels = bundled_labels()
    with tempfile.TemporaryDirectory() as scratch:
        examples = import_examples(data, labels, Path(scratch, "examples.parquet"), ["train"], only_open=True)
        texts = list(examples.texts("train"))
    whole = (gate_page(text.segments, _cited(text), is_policy=text.is_policy) for text in texts if text.read is None)
    gate = fit_gate([*whole, *read_gate_pages(data), *read_written_pages()])
    return [
        {name: np.asarray(value, np.float16) for name, value in vars(gate).items()},
        fit_dates([*texts, *written.read_written(data, labels, written.DATES)], labels).arrays(),
    ]


def _cited(text: LabelledText) -> set[int]:
    return {at for each in text.judgements if each.value != "passages" for at in each.evidence}


def _train_stances(data: Path) -> list[dict[str, Any] | bytes]:
    from smallprint.jobs.train.stances import train_stances  # It needs torch, which the other tasks do not.

    return train_stances(data)


def _train_scope(data: Path) -> list[dict[str, Any]]:
    reader = fit_scope(list(read_scopes(data)))
    return [reader.places.arrays(), reader.ends.arrays()]


def _train_parties(data: Path) -> list[dict[str, Any]]:
    require_datasets(["history", "pages", "policond"], data)
    # The sentence encoder's whole words are those of general English, with its places and given names.
    dictionary = set(filter(str.isalpha, Tokenizer.from_file(str(encoder.FOLDER / TOKENIZER)).get_vocab()))
    return [fit_parties(list(read_named_pages(data)), list(read_written_names()), dictionary)]


COMMON_TASKS: dict[str, tuple[list[str], Callable[[Path], Sequence[dict[str, Any] | bytes]]]] = {
    "common": ([GATE, DATES], _train_gate_and_dates),
    "stances": ([WEIGHTS, TOKENIZER, stances.LINKER, stances.NGRAM_NETWORK, stances.FLOW_FINDER], _train_stances),
    "scope": ([stances.LIMITS, stances.LIMIT_ENDS], _train_scope),
    "audience": ([AUDIENCE], train_audience),
    "parties": ([PARTIES], _train_parties),
    "edits": ([EDITS], train_edits),
    "languages": ([f"{code}/{language.WEIGHTS}" for code in language.load_languages()], train_languages),
    "question-encoder": ([WEIGHTS, TOKENIZER], export_encoder),
    "question-words": ([WORDS, BACKGROUND], train_words),
    "question-scorer": ([SCORER], train_scorer),
}
"""For each task, its files, and the function that makes their arrays or bytes from the data folder."""


def train_common(data: Path, out: Path, task: str = "common") -> list[str]:
    """Write the files of one of `COMMON_TASKS` into `out`, and return their names."""
    names, train = COMMON_TASKS[task]
    outputs = [Output.at(out / name) for name in names]
    for output in outputs:
        # The bundled weights are ours, though they ship with no receipts.
        if out.resolve() in (
            FOLDER.resolve(),
            stances.FOLDER.resolve(),
            encoder.FOLDER.resolve(),
            language.LANGUAGES.resolve(),
        ):
            output.adopt()
        output.require_replaceable()
    for output, content in zip(outputs, train(data), strict=True):
        with output.create() as file:
            if isinstance(content, bytes):
                file.write(content)
            else:
                np.savez_compressed(file, allow_pickle=False, **content)
    return names
