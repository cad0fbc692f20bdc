"""Fine-tunes an encoder on Ray Train: the one path that every transformer takes."""

import hashlib
from typing import Any

import transformers
from tokenizers import Tokenizer

from smallprint.cluster.machine import cores
from smallprint.cluster.ray import ray_session
from smallprint.conf.errors import EngineError, ModelError
from smallprint.conf.recipe import EncoderRecipe
from smallprint.conf.settings import fingerprint
from smallprint.jobs.runtime.progress import polled_progress
from smallprint.jobs.train.imitation import Imitation
from smallprint.jobs.train.trainers import Trainers
from smallprint.lake.storage import Storage
from smallprint.models.encoders.network import Network
from smallprint.models.folder import ModelFolder
from smallprint.udfs.learn.targets.batches import TrainingPlan

_MOST_FAILURES = 3


class _Counter:
    value = 0

    def set(self, value: int) -> None:
        self.value = value

    def get(self) -> int:
        return self.value


def load_tokenizer(recipe: EncoderRecipe) -> Tokenizer:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(recipe.model)
        # Fetched here once, rather than by every worker.
        transformers.AutoModel.from_pretrained(recipe.model)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the encoder {recipe.model}: {str(error).splitlines()[0]}") from None
    # Where the vocabulary's file is missing, transformers makes an empty one and every word becomes [UNK].
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ModelError(f"The encoder {recipe.model} has no vocabulary. Are its tokenizer's files missing?")
    return tokenizer.backend_tokenizer


def finetune(
    plan: TrainingPlan, recipe: EncoderRecipe, seed: int, trainers: Trainers, imitation: Imitation | None = None
) -> tuple[Network, dict[str, Any]]:
    """Return the trained network and its last metrics. The same recipe and data resume from the last checkpoint.

    With `imitation`, its network learns from its teacher, whose states are the plan's targets.
    """
    name = f"{'-'.join(plan.heads)}-{fingerprint(recipe, seed, _digest(plan), _start_digest(recipe), length=12)}"
    if imitation:
        name += f"-imitating-{_weights_digest(imitation)}"
    storage = Storage(trainers.lake)
    storage.make_root()
    with ray_session(trainers.profile, verbose=trainers.verbose):
        import ray
        from ray.train import CheckpointConfig, FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
        from ray.train.torch import TorchTrainer

        from smallprint.jobs.train.loop import load_state, new_network, train_loop

        available = ray.cluster_resources()
        if trainers.gpu and available.get("GPU", 0) < trainers.workers:
            raise EngineError(f"{trainers.workers} workers need a GPU each, and there are {available.get('GPU', 0):g}.")
        share = min(cores(trainers.profile), available["CPU"]) / trainers.workers
        steps_done = ray.remote(num_cpus=0)(_Counter).remote()
        config = {"recipe": recipe, "seed": seed, "threads": max(int(share), 1), "steps_done": steps_done}
        trainer = TorchTrainer(
            train_loop,
            train_loop_config={**config, "plan": ray.put(plan), "imitation": ray.put(imitation)},
            scaling_config=ScalingConfig(
                num_workers=trainers.workers,
                use_gpu=trainers.gpu,
                resources_per_worker={"CPU": int(share) or int(100 * share) / 100, "GPU": int(trainers.gpu)},
            ),
            run_config=RunConfig(
                name=name,
                storage_path=storage.path("checkpoints"),
                storage_filesystem=storage.arrow(),
                failure_config=FailureConfig(max_failures=_MOST_FAILURES),
                checkpoint_config=CheckpointConfig(num_to_keep=2),
            ),
        )
        with polled_progress("train: steps", len(plan.batches), lambda: ray.get(steps_done.get.remote())):
            try:
                result = trainer.fit()
            except TrainingFailedError as error:
                raise EngineError(f"Training failed: {cause_of(error)} The same command resumes it.") from error
        network = imitation.network if imitation else new_network(recipe, plan)
        network.load_state_dict(load_state(result.checkpoint)["network"])
        return network.eval(), result.metrics


def cause_of(error: Exception) -> str:
    """Return the cause of a failed training in one line. Ray buries a kill for memory in errors of several types."""
    if "RAY_memory_usage_threshold" in str(error):
        return "the machine ran out of memory. Close other programs, or use fewer --workers or a smaller encoder."
    return str(error).strip().splitlines()[-1]


def _digest(plan: TrainingPlan) -> str:
    digest = hashlib.sha256()
    for batch in plan.batches:
        for example in batch.examples:
            digest.update(repr((example.tokens, example.stretches)).encode())
            digest.update(example.targets.tobytes() + example.weights.tobytes())
    return digest.hexdigest()


def _start_digest(recipe: EncoderRecipe) -> str:
    """Hash the weights that training starts from: a name may come to mean others, which must not resume this run."""
    if recipe.start_from:
        return fingerprint(ModelFolder.open(recipe.start_from).manifest["files"])
    digest = hashlib.sha256()
    for name, weights in transformers.AutoModel.from_pretrained(recipe.model).named_parameters():
        if not name.startswith("pooler."):  # Unused, and random where the file has none.
            digest.update(weights.detach().float().numpy().tobytes())
    return digest.hexdigest()


def _weights_digest(imitation: Imitation) -> str:
    """Hash the teacher's heads and the student's shapes. The student's weights vary slightly from run to run."""
    digest = hashlib.sha256(repr([weights.shape for weights in imitation.network.parameters()]).encode())
    for weights in imitation.teacher.parameters():
        digest.update(weights.numpy().tobytes())
    return digest.hexdigest()[:12]
