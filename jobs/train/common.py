"""Trains the linear models in `models/common_weights`."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from smallprint.conf.label import bundled_labels
from smallprint.jobs.datasets.examples import import_examples
from smallprint.lake.outputs import Output
from smallprint.models.common import DATES, FOLDER, GATE, REGIONS
from smallprint.udfs.learn.fit_common import fit_dates, fit_gate, fit_regions


def train_common(data: Path, out: Path) -> None:
    outputs = {name: Output.at(out / name) for name in (GATE, DATES, REGIONS)}
    for output in outputs.values():
        if out.resolve() == FOLDER.resolve():  # The bundled weights are ours, though they ship with no receipts.
            output.adopt()
        output.require_replaceable()
    labels = bundled_labels()
    with tempfile.TemporaryDirectory() as scratch:
        examples = import_examples(data, labels, Path(scratch, "examples.parquet"), ["train"])
        gate = fit_gate(examples.texts("train"))
        fitted: dict[str, dict[str, Any]] = {
            GATE: {name: np.asarray(value, np.float16) for name, value in vars(gate).items()},
            DATES: fit_dates(examples.policies("train"), labels).arrays(),
            REGIONS: fit_regions(examples.policies("train")).arrays(),
        }
    for name, arrays in fitted.items():
        with outputs[name].create() as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)
