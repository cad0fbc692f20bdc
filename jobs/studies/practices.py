"""Cross-validates classifiers of OPP-115's practices. Each fold is a Ray task, or a run of Ray Train."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint.cluster.ray import ray_session
from smallprint.conf.errors import InputError
from smallprint.conf.recipe import Recipe
from smallprint.jobs.datasets.opp115 import Opp115
from smallprint.jobs.runtime.progress import progress
from smallprint.jobs.studies.figure import store_study
from smallprint.jobs.train.trainers import Trainers
from smallprint.lake.lake import Lake
from smallprint.lake.storage import Storage
from smallprint.lake.vectors import read_vectors
from smallprint.udfs.annotate.practices.labelled import PRACTICES, LabelledParagraph
from smallprint.udfs.evaluate.practices import score_practices
from smallprint.udfs.text.vectors import VOCABULARY, Vectors

FOLDS = 5
_MAIN_PRACTICES = PRACTICES[:9]
"""OPP-115's own categories. The other three are parts of its `Other`."""
Row = dict[str, Any]


@dataclass
class Folds:
    """Train and dev together, cut five ways. The model of each fold is scored on the fifth left out, and on test."""

    name: str
    known: list[LabelledParagraph]
    test: list[LabelledParagraph]
    fold_of: NDArray[np.int64]

    @classmethod
    def of(cls, opp115: Opp115, split: str) -> "Folds":
        splits = opp115.published_split() if split == "published" else opp115.policy_split()
        known = splits.train + splits.dev
        groups = np.arange(len(known)) if split == "published" else [paragraph.policy for paragraph in known]
        names, group_of = np.unique(groups, return_inverse=True)
        if len(names) < FOLDS or not splits.test:
            raise InputError(f"{opp115.root} has too few policies for {FOLDS} folds and a test set.")
        return cls(split, known, splits.test, np.random.default_rng(0).permutation(len(names))[group_of] % FOLDS)

    def parts(self, fold: int) -> tuple[list[LabelledParagraph], list[LabelledParagraph]]:
        """Return the paragraphs to train on, and those to label: the fold left out, and then test."""
        train, held = (
            [p for p, own in zip(self.known, self.fold_of, strict=True) if (own == fold) == is_held]
            for is_held in (False, True)
        )
        return train, held + self.test

    def figures(self, predicted: Sequence[NDArray[np.bool_]]) -> Iterator[Row]:
        """Yield the mean and deviation of each F1 over the folds. `predicted` has each fold's labels."""
        scores: dict[str, list[dict[str, float]]] = {"folds": [], "test": []}
        for fold, own in enumerate(predicted):
            true = np.stack([paragraph.labels for paragraph in self.parts(fold)[1]]) > 0
            for part, rows in (("folds", slice(-len(self.test))), ("test", slice(-len(self.test), None))):
                found = score_practices(own[rows], true[rows])
                means = {"macro": found["macro_f1"], "micro": found["micro_f1"]}
                if main := [score for name, score in found["by_practice"].items() if name in _MAIN_PRACTICES]:
                    means["macro of nine"] = np.mean(main)
                scores[part].append(found["by_practice"] | means)
        for measure in (*PRACTICES, "macro of nine", "macro", "micro"):
            row: Row = {"split": self.name, "measure": measure, "folds": len(predicted)}
            for part, by_fold in scores.items():
                values = [each[measure] for each in by_fold if measure in each]
                row[f"{part}_mean"] = round(float(np.mean(values)), 3) if values else None
                row[f"{part}_deviation"] = round(float(np.std(values, ddof=1)), 3) if len(values) > 1 else None
            yield row


def cross_validate(
    data: Path,
    classifiers: Sequence[str],
    names: Sequence[str],
    splits: Sequence[str],
    folds: int,
    recipe: Recipe,
    trainers: Trainers,
) -> list[Row]:
    """Return each classifier's scores. With a lake, also store them as `studies/practices-<classifier>.parquet`."""
    opp115 = Opp115(data)
    own = [Folds.of(opp115, split) for split in splits or ["published"] * opp115.has_published_split + ["policy"]]
    simple = [classifier for classifier in classifiers if classifier != "bert"]
    vectors = {Path(name).name: find_vectors(name, trainers.lake) for name in names if simple}
    with ray_session(trainers.profile, verbose=trainers.verbose):
        rows = list(over_vectors(list(product(simple, vectors, own)), vectors, folds))
        rows += [row for split in own if "bert" in classifiers for row in fine_tuned(split, recipe, trainers, folds)]
    for classifier in classifiers if trainers.lake else ():
        store_study(
            Storage(trainers.lake), f"practices-{classifier}", [row for row in rows if row["classifier"] == classifier]
        )
    return rows


def find_vectors(name: str, lake: str) -> Vectors:
    """Load vectors from a GloVe or word2vec text file, or by their name in the lake."""
    if not Path(name).is_file():
        if "/" in name or name.endswith((".txt", ".vec")):
            raise InputError(f"{name} does not exist.")
        words, matrix = read_vectors(Lake.open(lake), name)
        return Vectors(words[:VOCABULARY], matrix[:VOCABULARY])
    with Path(name).open("rb") as file:
        encoding = "utf-16" if file.read(2) in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    try:
        with Path(name).open(encoding=encoding, errors="replace") as lines:
            return Vectors.from_lines(lines)
    except ValueError as error:
        raise InputError(f"{name} is no GloVe or word2vec text file: {error}.") from None


def over_vectors(runs: Sequence[tuple[str, str, Folds]], vectors: dict[str, Vectors], folds: int) -> Iterator[Row]:
    """Yield the scores of each run, which is a classifier, the name of its vectors and a split. Ray must be up."""
    import ray

    from smallprint.udfs.learn.over_vectors import predict

    task, started = ray.remote(num_cpus=1)(predict), []
    for classifier, name, split in runs:
        rows = {id(paragraph): vectors[name].rows(paragraph.text) for paragraph in split.known + split.test}
        matrix = ray.put(vectors[name].matrix)
        for fold in range(folds):
            train, asked = split.parts(fold)
            if not sum(len(rows[id(paragraph)]) for paragraph in train):
                raise InputError(f"The vectors {name} have none of the policies' words.")
            labels = np.stack([paragraph.labels for paragraph in train])
            started.append(
                task.remote(
                    classifier, matrix, [rows[id(p)] for p in train], labels, [rows[id(p)] for p in asked], fold
                )
            )
    with progress("evaluate: folds", len(started)) as advance:
        for at, (classifier, name, split) in enumerate(runs):
            predicted = ray.get(started[at * folds : (at + 1) * folds])
            advance(folds)
            yield from ({"classifier": classifier, "vectors": name} | row for row in split.figures(predicted))


def fine_tuned(split: Folds, recipe: Recipe, trainers: Trainers, folds: int) -> Iterator[Row]:
    import torch

    from smallprint.cluster.machine import cores
    from smallprint.jobs.studies.pooling import pooled
    from smallprint.jobs.train.finetune import finetune, load_tokenizer
    from smallprint.udfs.annotate.windows import Packer
    from smallprint.udfs.learn.targets.spans import HEAD, paragraph_plan

    if not (encoder := recipe.encoder):
        raise InputError(f"The recipe {recipe.name} has no encoder. Use practices-small or practices-paper.")
    packer, device = Packer(load_tokenizer(encoder), encoder.length), torch.device("cuda" if trainers.gpu else "cpu")
    torch.set_num_threads(cores(trainers.profile))
    predicted = []
    for fold in range(folds):
        train, asked = split.parts(fold)
        known, inputs = (
            [packer.alone(own) for own in packer.tokens([p.text for p in part])] for part in (train, asked)
        )
        plan = paragraph_plan(known, np.stack([paragraph.labels for paragraph in train]), encoder, recipe.seed)
        network = finetune(plan, encoder, recipe.seed, trainers)[0].to(device)
        predicted.append(pooled(lambda *batch, network=network: network(*batch)[HEAD], inputs, encoder, device) > 0)
    yield from ({"classifier": "bert", "vectors": recipe.name} | row for row in split.figures(predicted))
