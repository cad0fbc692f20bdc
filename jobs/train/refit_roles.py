"""Trains the role tagger alone, on the states of a model's final encoder. It is small, so it needs no workers."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from smallprint.jobs.runtime.progress import progress
from smallprint.jobs.train.muon import MuonAndAdamW
from smallprint.jobs.train.role_loss import Taught, padded_length, role_loss
from smallprint.models.encoders.export import export_roles
from smallprint.models.encoders.role_tagger import RoleTagger
from smallprint.models.encoders.stored import stored_network
from smallprint.models.folder import ROLES, ModelFolder
from smallprint.models.runtimes.on_cpu import OnnxEncoder
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.roles.labelled import RoleSentence
from smallprint.udfs.learn.targets.batches import Batch, hide_tokens
from smallprint.udfs.learn.targets.roles import role_windows

_LEARNING_RATE, _WARMUP, _WEIGHT_DECAY = 2.5e-3, 0.02, 0.05
_HIDDEN_TOKENS = 0.08
# A part is sentences of one length, with about this many words for all their verbs. A step mixes several lengths.
_PART_WORDS, _PARTS_IN_A_STEP = 1200, 3


def refit_roles(model: ModelFolder, sentences: Sequence[RoleSentence], *, epochs: int, seed: int, threads: int) -> None:
    """Go on training the model's tagger, and replace its file."""
    tagger = stored_network(model, with_roles=True).role_tagger
    assert tagger
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    optimizer = _optimizer(tagger.train())
    with progress("train: epochs of the role tagger", epochs) as advance:
        for epoch in range(epochs):
            steps = _steps(list(_encoded(model, sentences, random, threads)), random)
            for at, step in enumerate(steps, 1):
                done = (epoch + at / (len(steps) + 1)) / epochs
                _take_step(tagger, optimizer, step, _LEARNING_RATE * min(done / _WARMUP, 1 - done))
            advance(1)
    export_roles(tagger, model.path / ROLES)


def _encoded(
    model: ModelFolder, sentences: Sequence[RoleSentence], random: np.random.Generator, threads: int
) -> Iterator[Taught]:
    """Encode the sentences with new neighbours and new hidden words, so that no epoch has the states of another."""
    packer = Encoder(model).packer
    windows = [each for each in role_windows(sentences, model.manifest["role_tags"], packer, random) if each.roles]
    hide_tokens([Batch("roles", windows)], _HIDDEN_TOKENS, packer.blank, random)
    results = OnnxEncoder(model.path, threads=threads).run([window.tokens for window in windows], ["states"])
    for window, (states,) in zip(windows, results, strict=True):
        for roles in window.roles:
            yield torch.from_numpy(states[roles.firsts]), roles


def _steps(sentences: list[Taught], random: np.random.Generator) -> list[list[list[Taught]]]:
    """Return one epoch's steps, each as its parts."""
    parts: list[list[Taught]] = []
    filling: dict[int, tuple[list[Taught], int]] = {}
    for states, roles in (sentences[at] for at in random.permutation(len(sentences))):
        length = padded_length(len(states))
        part, words = filling.get(length, ([], _PART_WORDS))
        if words >= _PART_WORDS:
            parts.append(part := [])
            words = 0
        part.append((states, roles))
        filling[length] = part, words + length * len(roles.verbs)
    parts = [parts[at] for at in random.permutation(len(parts))]
    return [parts[start : start + _PARTS_IN_A_STEP] for start in range(0, len(parts), _PARTS_IN_A_STEP)]


def _optimizer(tagger: RoleTagger) -> torch.optim.Optimizer:
    inner = {name for name, each in tagger.named_parameters() if each.ndim == 2} - {"tags.weight", "distance.weight"}
    groups = [
        {"params": [each for name, each in tagger.named_parameters() if (name in inner) == flag], "orthogonal": flag}
        for flag in (True, False)
    ]
    return MuonAndAdamW(groups, weight_decay=0, fused=True)


def _take_step(tagger: RoleTagger, optimizer: torch.optim.Optimizer, parts: list[list[Taught]], rate: float) -> None:
    for part in parts:
        (role_loss(tagger, part) / _PART_WORDS).backward()
    torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
    for group in optimizer.param_groups:
        group["lr"] = rate
    for weights in optimizer.param_groups[0]["params"]:  # Muon's step has no decay of its own.
        weights.data *= 1 - rate * _WEIGHT_DECAY
    optimizer.step()
    optimizer.zero_grad()
