import numpy as np
import pytest
import torch
from ray.exceptions import OutOfMemoryError
from ray.train import ControllerError, WorkerGroupError
from ray.train.v2._internal.exceptions import WorkerHealthCheckFailedError

from smallprint.conf.profile import Profile
from smallprint.conf.recipe import EncoderRecipe
from smallprint.jobs.train.finetune import cause_of, finetune
from smallprint.jobs.train.loop import add_gradients
from smallprint.jobs.train.losses import Losses
from smallprint.jobs.train.trainers import Trainers
from smallprint.models.encoders.network import Network
from smallprint.udfs.learn.targets.batches import Batch, Example, TrainingPlan, in_parts


def examples(*lengths):
    random = np.random.default_rng(0)
    targets, weight = np.eye(2, dtype=np.float32), np.ones(1, np.float32)
    return [Example(random.integers(5, 30, n).tolist(), [(0, n)], targets[[n % 2]], weight) for n in lengths]


def test_parts_are_bounded_with_their_padding():
    parts = in_parts(examples(50, 20, 11, 10, 10, 10, 10, 3), 40)
    assert [[len(each.tokens) for each in part] for part in parts] == [[50], [20, 11], [10, 10, 10, 10], [3]]


def test_a_batch_in_parts_gives_the_gradients_of_the_whole(tiny_encoder):
    batch, results = examples(40, 31, 12, 9, 8), []
    model = Losses(Network(tiny_encoder, {"spans": 2})).eval()
    for parts in ([batch], in_parts(batch, 40)):
        model.zero_grad()
        loss = add_gradients(model, "spans", parts, True, 0.2)
        results.append((loss, torch.cat([each.grad.flatten() for each in model.parameters()])))
    (whole_loss, whole), (loss, summed) = results
    assert loss == pytest.approx(whole_loss, rel=0.01)
    assert (summed - whole).norm() < 0.03 * whole.norm()


@pytest.mark.cluster
def test_two_workers_with_unlike_numbers_of_parts_learn_as_one_does(engines, tiny_encoder, tmp_path):
    plan = TrainingPlan([Batch("spans", examples(*range(500, 491, -1)))] * 3, exclusive=True)
    recipe, learnt = EncoderRecipe(model=tiny_encoder, batch=9, dropout=0, learning_rate=0.01), []
    for workers in (1, 2):
        trainers = Trainers(str(tmp_path / str(workers)), Profile(cores=2), workers=workers)
        learnt.append(finetune(plan, recipe, 0, trainers)[0].encoder.get_input_embeddings().weight)
    moved = learnt[0] - Network(tiny_encoder, {}).encoder.get_input_embeddings().weight
    assert (learnt[1] - learnt[0]).norm() < 0.2 * moved.norm()


def test_a_worker_killed_for_memory_is_named_so():
    killed = WorkerHealthCheckFailedError("A health check failed.", OutOfMemoryError("Set RAY_memory_usage_threshold."))
    assert "ran out of memory" in cause_of(WorkerGroupError(str(killed), {0: killed}))
    assert "ran out of memory" in cause_of(ControllerError(killed.health_check_failure))
    assert cause_of(WorkerGroupError("Traceback\nValueError: no", {0: ValueError("no")})) == "ValueError: no"
