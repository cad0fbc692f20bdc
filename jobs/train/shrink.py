"""Makes a model's encoder quicker: prunes it, then teaches what is left to answer as the whole one did."""

import copy
from dataclasses import replace

import msgspec
import numpy as np
import torch
import transformers

from smallprint.cluster.machine import cores
from smallprint.conf.errors import ModelError
from smallprint.conf.recipe import EncoderRecipe, Pruning
from smallprint.jobs.train.finetune import finetune
from smallprint.jobs.train.imitation import Imitation, probe
from smallprint.jobs.train.trainers import Trainers
from smallprint.models.encoders.network import Network
from smallprint.models.encoders.pruning import is_prunable, prune
from smallprint.models.encoders.stored import stored_network
from smallprint.models.folder import ModelFolder
from smallprint.models.runtimes.on_cpu import OnnxEncoder
from smallprint.udfs.learn.targets.batches import Batch, Example, TrainingPlan, shuffled_batches

_OBSERVED_WINDOWS, _OBSERVED_BATCH = 500, 6
_WARMUP = 0.02


def require_prunable(recipe: EncoderRecipe) -> None:
    if not is_prunable(transformers.AutoModel.from_pretrained(recipe.model)):
        raise ModelError(f"The layers of {recipe.model} are not laid out as BERT's. Remove [pruning] from the recipe.")


def shrink(
    teacher: ModelFolder, windows: list[Example], recipe: EncoderRecipe, pruning: Pruning, seed: int, trainers: Trainers
) -> Network:
    """Return a pruned copy of the teacher's network, trained to imitate the teacher on the windows."""
    random = np.random.default_rng(seed)
    whole = stored_network(teacher, with_roles=True).eval()
    sample = [windows[at] for at in random.permutation(len(windows))[:_OBSERVED_WINDOWS]]
    observed = shuffled_batches("states", sample, random, size=_OBSERVED_BATCH, length=recipe.length)
    student = copy.deepcopy(whole)
    torch.manual_seed(seed)
    probes = (probe(student, batch.examples) for batch in observed)
    prune(student.encoder, probes, share=pruning.share, length=recipe.length)

    examples = _with_states(teacher, windows, threads=cores(trainers.profile))
    batches: list[Batch] = []
    while len(batches) < pruning.steps:
        batches += shuffled_batches("states", examples, random, size=pruning.batch, length=recipe.length)
    rates = dict.fromkeys(("learning_rate", "head_learning_rate"), pruning.learning_rate)
    recipe = msgspec.structs.replace(recipe, batch=pruning.batch, warmup=_WARMUP, **rates)
    imitation = Imitation(student, whole, recipe.length)
    return finetune(TrainingPlan(batches[: pruning.steps]), recipe, seed, trainers, imitation)[0]


def _with_states(teacher: ModelFolder, windows: list[Example], *, threads: int) -> list[Example]:
    """Return the windows with the teacher's states as their targets, so that the teacher reads each only once."""
    results = OnnxEncoder(teacher.path, threads=threads).run([window.tokens for window in windows], ["states"])
    return [
        replace(window, targets=states.astype(np.float16)) for window, (states,) in zip(windows, results, strict=True)
    ]
