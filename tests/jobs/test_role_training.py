"""The role tagger's loss, its labels of real policies, and the taggers of older models."""

import hashlib
import itertools
import json
import shutil

import numpy as np
import onnx
import torch

from smallprint.jobs.datasets import propbank
from smallprint.jobs.datasets.model_labelled import passage_hash
from smallprint.jobs.train.role_loss import path_loss
from smallprint.models.encoders.export import _quietly, _save_in_int8
from smallprint.models.encoders.role_tagger import RoleTagger
from smallprint.models.encoders.stored import stored_network
from smallprint.models.folder import ROLES, ModelFolder
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.roles.labeller import RoleLabeller


def test_the_loss_weighs_the_right_tags_against_every_valid_sequence():
    logits = torch.randn((1, 4, 5), generator=torch.Generator().manual_seed(0))
    valid = [
        path
        for path in itertools.product(range(5), repeat=3)
        if all(tag not in (2, 4) or before in (tag - 1, tag) for before, tag in itertools.pairwise((0, *path)))
    ]
    scores = torch.stack([logits[0, range(3), path].sum() for path in valid])
    expected = scores.logsumexp(0) - scores[valid.index((3, 4, 0))]
    assert torch.isclose(path_loss(logits, torch.tensor([[3, 4, 0, -1]])), expected, atol=1e-4)


def test_labelled_roles_are_found_again_only_in_the_same_sentence(tmp_path, monkeypatch):
    text = "We don't sell your data."
    (tmp_path / "a.txt").write_text(f"Please read this policy.\n\n{text}\n\nWe keep your name, as we must.")
    page = {
        "origin": "a.txt",
        "sha256": hashlib.sha256((tmp_path / "a.txt").read_bytes()).hexdigest()[:16],
        "split": "dev",
        "passages": [[0, len(text), passage_hash(text)], [50, 79, passage_hash("We keep your name as we must.")]],
        "frames": [[[["V", 9, 13], ["ARG0", 0, 2], ["ARGM-NEG", 5, 8], ["ARG1", 14, 23]]], [[["V", 3, 7]]]],
    }
    (tmp_path / "roles.jsonl").write_text(json.dumps(page))
    monkeypatch.setattr(propbank, "LABELS", tmp_path)
    (sentence,) = propbank.read_policy_roles(tmp_path)["policies"].dev
    assert sentence.frames == {3: ["B-ARG0", "O", "B-ARGM-NEG", "B-V", "B-ARG1", "I-ARG1", "O"]}
    (tmp_path / "a.txt").write_text(text)
    assert propbank.read_policy_roles(tmp_path) == {}


class OlderTagger(RoleTagger):
    """As release 0.1.0 had it: it reads tokens, for one verb, and has no reader of the sentence."""

    def forward(self, states, verbs):
        distances = torch.arange(states.shape[1])[None] - verbs[:, None]
        verb = self.verb((states * (distances == 0)[..., None]).sum(dim=1, keepdim=True))
        word, place = self.word(states), self.distance(distances.clamp(-6, 6) + 6)
        read, _ = self.reader(torch.cat([word, verb.expand(-1, states.shape[1], -1), place], dim=-1))
        return self.tags(torch.cat([read, word], dim=-1))


def test_an_older_models_tagger_runs_and_training_goes_on_from_it(tmp_path):
    default = ModelFolder.open("default")
    folder, tags = shutil.copytree(default.path, tmp_path / "older"), tuple(default.manifest["role_tags"])
    torch.manual_seed(0)
    older = OlderTagger(384, len(tags)).eval()
    states, verb = torch.zeros((1, 16, 384)), torch.tensor([2])
    states[0, range(6), range(6)] = 5
    older.tags.weight.data *= 0.1
    for at, tag in enumerate(["B-ARG0", "B-ARGM-MOD", "B-V", "B-ARG1", "I-ARG1", "O"]):
        older.word.weight.data[at, at] = older.tags.weight.data[tags.index(tag), 256 + at] = 0.5
    with _quietly():
        names = {"input_names": ["states", "verbs"], "dynamic_axes": {"states": {1: "tokens"}}}
        torch.onnx.export(older, (states, verb), str(folder / ROLES), dynamo=False, **names)
        _save_in_int8(onnx.load(folder / ROLES), folder / ROLES)
    model = ModelFolder.write(folder, **(default.manifest | {"files": list(default.manifest["files"])}))

    frames = RoleLabeller(model, Encoder(model)).frames(states[0, :6].numpy(), np.array([0, 1, 2, 3, 5]), [2])
    assert frames == {2: ["B-ARG0", "B-ARGM-MOD", "B-V", "B-ARG1", "O"]}
    continued = stored_network(model, with_roles=True).eval().role_tagger
    with torch.no_grad():
        assert np.allclose(continued(states, verb), older(states, verb), atol=0.05)
