"""Trains a tagger of mandates, and writes its folder."""

import json
import shutil
import tempfile
from pathlib import Path

import msgspec
import numpy as np

from smallprint.cluster.machine import cores
from smallprint.conf.errors import InputError
from smallprint.conf.recipe import Encoder, Recipe
from smallprint.jobs.progress import say
from smallprint.jobs.train.card import card
from smallprint.jobs.train.labels import Labels, read_labels
from smallprint.jobs.train.trainers import Trainers
from smallprint.models.folder import MANIFEST, ModelFolder
from smallprint.udfs.scoring import score_tagger
from smallprint.udfs.tagging.decision import Decider
from smallprint.udfs.tagging.fit_decision import fit_decider
from smallprint.udfs.tagging.fit_ngrams import fit_ngrams, held_out_logits
from smallprint.udfs.tagging.ngrams import NgramScorer
from smallprint.udfs.tagging.tagger import NGRAMS, Scorer, Tagger


def train_mandates(data: Path, out: Path, recipe: Recipe, trainers: Trainers, *, recipe_name: str) -> ModelFolder:
    if out.exists() and not (out / MANIFEST).is_file() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} exists and is no model folder. Choose another --out.")
    labels = read_labels(data)
    say(f"train: {len(labels.train)} policies to learn from, {len(labels.dev)} to calibrate on")
    # A model that lies in `out` already stays whole until the new one is.
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        scorers: list[Scorer] = []
        if recipe.encoder:
            scorers.append(_train_encoder(labels, recipe.encoder, recipe.seed, trainers, folder))
        if recipe.ngrams:
            arrays = fit_ngrams(labels.train, recipe.ngrams).arrays()
            np.savez_compressed(folder / NGRAMS, allow_pickle=False, **arrays)
            scorers.append(NgramScorer.from_arrays(arrays))
        say("train: calibrating")
        model = ModelFolder.write(
            folder,
            name=recipe.name,
            files=sorted(path.name for path in folder.iterdir()),
            tasks=["mandates"],
            encoder=recipe.encoder and {"length": recipe.encoder.length},
            recipe=msgspec.to_builtins(recipe),
            decision=_calibrate(scorers, labels, recipe).to_json(),
        )
        _describe(model, recipe, labels, recipe_name, cores(trainers.profile))
        out.mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            shutil.copyfile(path, out / path.name)
    return ModelFolder.open(out.resolve())


def _train_encoder(labels: Labels, recipe: Encoder, seed: int, trainers: Trainers, folder: Path) -> Scorer:
    from smallprint.jobs.train.finetune import finetune, load_tokenizer
    from smallprint.models.network import export_onnx
    from smallprint.udfs.examples import policy_lessons
    from smallprint.udfs.tagging.encoder import TOKENIZER, WEIGHTS, EncoderScorer
    from smallprint.udfs.tagging.windows import Packer

    tokenizer = load_tokenizer(recipe)
    lessons = policy_lessons(labels.train, Packer(tokenizer, recipe.length), recipe, seed)
    network, _ = finetune(lessons, recipe, seed, trainers)
    export_onnx(network, folder / WEIGHTS)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    return EncoderScorer(folder, length=recipe.length, threads=cores(trainers.profile))


def _calibrate(scorers: list[Scorer], labels: Labels, recipe: Recipe) -> Decider:
    dev = [(policy, [scorer.logits(policy.segments) for scorer in scorers]) for policy in labels.dev]
    if not recipe.ngrams:
        return fit_decider(dev, recipe.decision)
    # Cross-validation is cheap for n-grams, and gives many more policies to calibrate on.
    held_out = held_out_logits(labels.train, recipe.ngrams)
    train = [(policy, [logits]) for policy, logits in zip(labels.train, held_out, strict=True)]
    return (
        fit_decider(dev, recipe.decision, more=train) if recipe.encoder else fit_decider(dev + train, recipe.decision)
    )


def _describe(model: ModelFolder, recipe: Recipe, labels: Labels, recipe_name: str, threads: int) -> None:
    """Score the model as a scan would load it."""
    tagger = Tagger.load(model, threads=threads)
    scores = {
        name: score_tagger(tagger, policies)
        for name, policies in (("dev", labels.dev), ("test", labels.test))
        if policies
    }
    (model.path / "scores.json").write_text(json.dumps(scores, indent=1) + "\n")
    (model.path / "README.md").write_text(card(model, recipe, labels, recipe_name))
