import copy

import numpy as np
import onnx
import pytest
import torch
import transformers

from smallprint.jobs.train.imitation import Imitation
from smallprint.jobs.train.loop import imitation_optimizer
from smallprint.models.encoders.export import export
from smallprint.models.encoders.network import Network
from smallprint.models.encoders.pruning import prune
from smallprint.models.folder import WEIGHTS, ModelFolder
from smallprint.models.runtimes.on_cpu import OnnxEncoder
from smallprint.models.runtimes.on_gpu import TorchEncoder
from smallprint.udfs.learn.targets.batches import Example

SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
TOKENS = torch.randint(1, 50, (40, 24), generator=torch.Generator().manual_seed(0))


@pytest.fixture
def network():
    """Its second head adds nothing, and half of its neurons repeat the other half."""
    torch.manual_seed(0)
    made = Network(transformers.BertConfig(**SIZES, initializer_range=0.3), {"mandates": 12}).eval()
    for vector in (each for each in made.parameters() if each.ndim == 1):
        vector.data += 0.1 * torch.randn_like(vector)
    (layer,) = made.encoder.encoder.layer
    layer.attention.output.dense.weight.data[:, 16:] = 0
    for each in layer.intermediate.dense.parameters():
        each.data[32:] = each.data[:32]
    return made


def pruned(network, share):
    losses = (network(batch)["mandates"].square().sum() for batch in TOKENS[1:].split(13))
    prune(network.encoder, losses, share=share, length=24)
    (layer,) = network.encoder.encoder.layer
    return layer.attention.self.query.out_features, layer.intermediate.dense.out_features


def error(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


def states(network):
    return network(TOKENS[:1])["states"][0].detach().numpy()


def test_what_is_idle_or_repeated_goes_and_the_answers_stay(network):
    before = states(network)
    assert pruned(network, 0.4) == (16, 48)
    assert error(states(network), before) < 0.01


def test_no_layer_is_pruned_away(network):
    assert pruned(network, 0.99) == (16, 16)


def test_a_pruned_network_runs_in_both_runtimes_with_no_mask(network, tmp_path):
    pruned(network, 0.4)
    export(network, tmp_path, 24)
    assert "Where" not in {node.op_type for node in onnx.load(tmp_path / WEIGHTS).graph.node}
    model = ModelFolder.write(tmp_path, name="tiny", files=[WEIGHTS], encoder={"heads": {"mandates": 12}})
    for runtime in (OnnxEncoder(tmp_path, threads=1), TorchEncoder(model, device="cpu", batch_tokens=100)):
        ((found,),) = runtime.run(TOKENS[:1].tolist(), ["states"])
        assert error(found, states(network)) < 0.15


def test_a_student_comes_closer_to_its_teacher_and_resumes_from_a_saved_optimizer(network):
    teacher = copy.deepcopy(network)
    pruned(network, 0.8)
    with torch.no_grad():
        wanted = teacher(TOKENS)["states"].numpy()
    examples = [
        Example(tokens, [(1, 9), (9, 23)], own, None) for tokens, own in zip(TOKENS.tolist(), wanted, strict=True)
    ]
    imitation = Imitation(network, teacher, 24)
    losses, saved = [], None
    for _ in range(30):
        optimizer = imitation_optimizer(network)
        if saved:
            optimizer.load_state_dict(saved)
        for group in optimizer.param_groups:
            group["lr"] = 0.02
        losses.append(imitation("states", examples, False))
        losses[-1].backward()
        optimizer.step()
        optimizer.zero_grad()
        saved = optimizer.state_dict()
    assert losses[-1] < 0.8 * losses[0]
    # The teacher's own loss is only that of rounding, to bf16 where the processor has it.
    assert Imitation(copy.deepcopy(teacher), teacher, 24)("states", examples, False) < 0.005 * losses[0]
