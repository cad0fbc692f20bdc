"""Trains a model for one or several tasks, and writes its folder."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from smallprint.cluster.machine import cores
from smallprint.conf.errors import InputError
from smallprint.conf.label import Labels, bundled_labels
from smallprint.conf.recipe import TASKS, TRAINABLE, Recipe
from smallprint.jobs.datasets.examples import Examples, import_examples
from smallprint.jobs.datasets.propbank import written_role_sentences
from smallprint.jobs.datasets.tasks import Sets, credit_of, read_sets, training_part
from smallprint.jobs.evaluate.scores import score_disclosures, score_task
from smallprint.jobs.runtime.progress import say
from smallprint.jobs.train.calibrate import FITTERS
from smallprint.jobs.train.card import card
from smallprint.jobs.train.destination import new_model_folder
from smallprint.jobs.train.disclosures import DisclosureTraining
from smallprint.jobs.train.tasks import items_by_head, joint_plan
from smallprint.jobs.train.trainers import Trainers
from smallprint.models.folder import MANIFEST, TOKENIZER, VERBS, ModelFolder
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.roles.labeller import RoleLabeller
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.fit_verbs import fit_verbs
from smallprint.udfs.learn.targets.batches import Example
from smallprint.udfs.learn.targets.imitation import policy_windows, without_targets
from smallprint.udfs.learn.targets.roles import role_tags


def trainable_tasks(named: str, recipe: Recipe) -> list[str]:
    able = TRAINABLE if recipe.encoder else TASKS
    asked = able if named == "all" else [task.strip() for task in named.split(",")]
    if unknown := [task for task in asked if task not in able]:
        raise InputError(
            f"The recipe {recipe.name} cannot train {unknown[0]!r}. Give all, or some of: {', '.join(able)}."
        )
    return [task for task in able if task in asked]


def train_model(
    tasks: Sequence[str],
    data: Path,
    out: Path,
    recipe: Recipe,
    trainers: Trainers,
    *,
    recipe_name: str,
    labels: Labels | None = None,
) -> ModelFolder:
    """Train, score and write a model. Of the bundled labels and `labels`, it learns those that have evidence."""
    labels, threads = bundled_labels() | (labels or {}), cores(trainers.profile)
    with tempfile.TemporaryDirectory() as scratch, new_model_folder(out) as folder:
        sets = {task: read_sets(task, data, only_open=recipe.open_data) for task in tasks if task != "mandates"}
        learnt_from = {task: (len(training_part(each)), credit_of(each)) for task, each in sets.items()}
        about = {"tasks": [task for task in tasks if task in TASKS], "recipe": msgspec.to_builtins(recipe)}
        disclosures = None
        if "mandates" in tasks:
            examples = import_examples(data, labels, Path(scratch, "examples.parquet"), only_open=recipe.open_data)
            disclosures = DisclosureTraining(examples, labels, recipe)
            learnt_from = {"mandates": (examples.count("train"), examples.credit), **learnt_from}
            about |= disclosures.about
        say(f"train: {', '.join(f'{count:,} examples of {task}' for task, (count, _) in learnt_from.items())}")
        if recipe.open_data:
            say("train: the recipe sets open_data, so the public sets that are for research serve only for scoring")

        encoder = None
        if recipe.encoder:
            items = ({"mandates": disclosures.targeted_texts()} if disclosures else {}) | items_by_head(sets)
            about |= _train_encoder(items, about.get("columns", []), recipe, trainers, folder)
            encoder = Encoder(_written(folder, recipe, about), threads=threads)
        if disclosures:
            say("train: calibrating mandates")
            disclosures.write_ngrams(folder)
            about |= disclosures.calibrate(_written(folder, recipe, about), encoder)
        for task in [task for task in sets if task in FITTERS]:
            say(f"train: calibrating {task}")
            about |= FITTERS[task](sets[task], recipe, encoder, folder)
        if recipe.pruning:
            say("train: pruning")
            _prune_encoder(_written(folder, recipe, about), items, examples if disclosures else None, recipe, trainers)
        if "role_tags" in about:
            finish_roles(_written(folder, recipe, about), sets["roles"], recipe, threads)

        model = _written(folder, recipe, about)
        say("train: scoring")
        scores = {"mandates": score_disclosures(model, examples, data, threads=threads)} if disclosures else {}
        scores |= {task: score_task(task, model, each, threads=threads) for task, each in sets.items()}
        (folder / "scores.json").write_text(json.dumps(scores, indent=1) + "\n")
        (folder / "README.md").write_text(card(model, recipe, learnt_from, recipe_name))
    return ModelFolder.open(out.resolve())


def finish_roles(model: ModelFolder, sets: Sets, recipe: Recipe, threads: int) -> None:
    """Fit the finder of verbs on the model's final encoder, and the role tagger again if that was pruned."""
    from smallprint.jobs.train.refit_roles import refit_roles

    general = sets["propbank"].train
    of_policies = written_role_sentences() + (sets["policies"].train if "policies" in sets else [])
    labeller = RoleLabeller(model, Encoder(model, threads=threads))
    np.savez(model.path / VERBS, allow_pickle=False, **fit_verbs(labeller, general, of_policies))
    if recipe.pruning:
        refit_roles(model, general + of_policies, epochs=recipe.pruning.role_epochs, seed=recipe.seed, threads=threads)


def _written(folder: Path, recipe: Recipe, about: dict[str, Any]) -> ModelFolder:
    files = sorted(path.name for path in folder.iterdir() if path.name != MANIFEST)
    return ModelFolder.write(folder, name=recipe.name, files=files, **about)


def _train_encoder(
    items: dict[str, list[Any]], columns: list[str], recipe: Recipe, trainers: Trainers, folder: Path
) -> dict[str, Any]:
    """Fine-tune the encoder, export it into `folder`, and return its part of `model.json`."""
    from smallprint.jobs.train.finetune import finetune, load_tokenizer
    from smallprint.jobs.train.shrink import require_prunable
    from smallprint.models.encoders.export import export

    settings = recipe.encoder
    assert settings
    if settings.start_from:  # Workers have another working folder.
        settings = msgspec.structs.replace(settings, start_from=str(ModelFolder.open(settings.start_from).path))
    tokenizer = load_tokenizer(settings)
    if recipe.pruning:
        require_prunable(settings)
    plan = replace(joint_plan(items, Packer(tokenizer, settings.length), settings, recipe.seed), columns=columns)
    export(finetune(plan, settings, recipe.seed, trainers)[0], folder, settings.length)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    about: dict[str, Any] = {"encoder": {"length": settings.length, "heads": plan.heads}}
    return about | ({"role_tags": role_tags(items["roles"])} if "roles" in items else {})


def _prune_encoder(
    teacher: ModelFolder, items: dict[str, list[Any]], examples: Examples | None, recipe: Recipe, trainers: Trainers
) -> None:
    """Replace the folder's encoder by a pruned student. That gives the same scores, so the calibration stays."""
    from smallprint.jobs.train.shrink import shrink
    from smallprint.models.encoders.export import export

    assert recipe.encoder
    assert recipe.pruning
    packer = Encoder(teacher).packer
    windows: list[Example] = []
    if examples and recipe.pruning.words:
        items = {head: each for head, each in items.items() if head != "mandates"}
        texts, random = partial(examples.policies, "train"), np.random.default_rng(recipe.seed)
        windows += policy_windows(texts, teacher.manifest["columns"], packer, recipe.pruning.words, random)
    once = msgspec.structs.replace(recipe.encoder, epochs=1, task_epochs={}, hidden_tokens=0.0, start_from=None)
    for batch in joint_plan(items, packer, once, recipe.seed).batches:
        windows += map(without_targets, batch.examples)
    student = shrink(teacher, windows, once, recipe.pruning, recipe.seed, trainers)
    export(student, teacher.path, once.length)
