"""An encoder is whatever its folder describes."""

import numpy as np
import torch
import transformers

from smallprint.conf.recipe import EncoderRecipe
from smallprint.jobs.train.loop import new_network
from smallprint.models.encoders.export import export
from smallprint.models.encoders.network import Network
from smallprint.models.encoders.stored import stored_network
from smallprint.models.folder import CONFIG, ROLES, WEIGHTS, ModelFolder
from smallprint.models.runtimes.on_cpu import OnnxEncoder
from smallprint.udfs.learn.targets.batches import Batch, Example, TrainingPlan


def test_another_kind_of_encoder_runs_on_both_runtimes_and_training_goes_on_from_it(tmp_path):
    torch.manual_seed(0)
    config = transformers.DistilBertConfig(vocab_size=30, dim=24, n_layers=1, n_heads=2, hidden_dim=16)
    network = Network(config, {"mandates": 2}, role_tags=3).eval()
    for parameter in network.parameters():  # As after training. The exporter drops zeros, and merges what is equal.
        parameter.data += 0.02 * torch.randn_like(parameter)
    network.encoder.save_pretrained(tmp_path / "base")
    export(network, tmp_path, 16)
    about = {
        "encoder": {"length": 16, "heads": {"mandates": 2}},
        "role_tags": ["O", "B-V", "I-V"],
        "columns": ["a", "b"],
    }
    model = ModelFolder.write(tmp_path, name="student", files=[WEIGHTS, CONFIG, ROLES], **about)

    tokens, verbs = torch.arange(16)[None], torch.tensor([3, 5])
    again = stored_network(model, with_roles=True).eval()
    with torch.no_grad():
        before, after = network(tokens), again(tokens)
        roles = [each.role_tagger(before["states"], verbs) for each in (network, again)]
    ((on_cpu,),) = OnnxEncoder(tmp_path, threads=1).run(tokens.tolist(), ["mandates"])
    assert np.allclose(before["mandates"], after["mandates"], atol=0.1)
    assert np.allclose(before["mandates"][0], on_cpu, atol=0.1)
    assert np.allclose(*roles, atol=0.02)

    example = Example([1], [(0, 1)], np.zeros((1, 3), np.float32), np.ones(1, np.float32))
    plan = TrainingPlan([Batch("mandates", [example])], columns=["b", "new", "a"])
    continued = new_network(EncoderRecipe(model=str(tmp_path / "base"), start_from=str(tmp_path)), plan)
    assert torch.equal(continued.heads["mandates"][0].weight[[2, 0]], again.heads["mandates"][0].weight)
