"""Trains one set of vectors inside a Spark task, from a corpus that it streams to the node's disk."""

import json
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark import TaskContext

from smallprint.conf.vectors import Embedding
from smallprint.lake.files import DataFile, read_row_groups
from smallprint.lake.storage import Storage
from smallprint.lake.vectors import BIN, PARQUET, SETTINGS, VEC, folder_of


@dataclass(frozen=True)
class Training:
    id: str
    settings: Embedding
    texts: int
    last_text: str

    @property
    def name(self) -> str:
        return self.settings.name


def train(storage: Storage, corpus: list[DataFile], run: Training) -> dict[str, Any]:
    """Train and store the vectors. Return what `settings.json` holds, or a `problem` that a retry would not cure."""
    import fasttext

    settings, task, start = run.settings, TaskContext.get(), time.monotonic()
    threads = task.cpus() if task else 1
    with tempfile.TemporaryDirectory(prefix="smallprint-embed-") as scratch:
        folder = Path(scratch)
        tokens = _write_lines(storage, corpus, run.last_text, folder / "corpus.txt")
        try:
            model = fasttext.train_unsupervised(
                str(folder / "corpus.txt"),
                model=settings.method,
                dim=settings.dimensions,
                epoch=settings.epochs,
                minCount=settings.least_count,
                bucket=settings.buckets,
                thread=int(threads),
                verbose=0,
            )
        except ValueError as error:
            return {"problem": f"{error} The corpus has {tokens:,} words."}
        words = [word for word in model.words if word != "</s>"]
        if not words:
            return {"problem": f"no word occurs {settings.least_count} times. The corpus has {tokens:,} words."}
        model.save_model(str(folder / BIN))
        _write_vectors(words, np.stack([model.get_word_vector(word) for word in words]), folder)
        about = msgspec.to_builtins(settings) | {"texts": run.texts, "tokens": tokens, "words": len(words)}
        about |= {"threads": int(threads), "seconds": round(time.monotonic() - start)}
        (folder / SETTINGS).write_text(json.dumps(about, indent=1) + "\n")
        for name in (BIN, VEC, PARQUET, SETTINGS):
            with (folder / name).open("rb") as file, storage.create(f"{folder_of(run.name, run.id)}/{name}") as target:
                shutil.copyfileobj(file, target)
    return about


def _write_lines(storage: Storage, corpus: list[DataFile], last_text: str, path: Path) -> int:
    tokens = 0
    with path.open("w", encoding="ascii") as file:
        for rows in read_row_groups(storage, corpus):
            for line in rows.filter(pc.field("text_id") <= last_text)["line"].to_pylist():
                file.write(f"{line}\n")
                tokens += line.count(" ") + 1
    return tokens


def _write_vectors(words: list[str], vectors: np.ndarray, folder: Path) -> None:
    with (folder / VEC).open("w", encoding="ascii") as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n")
        pattern = " %.5g" * vectors.shape[1] + "\n"
        file.writelines(word + pattern % tuple(row.tolist()) for word, row in zip(words, vectors, strict=True))
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    pq.write_table(pa.table({"word": words, "vector": column}), folder / PARQUET)
