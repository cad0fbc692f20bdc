"""Builds a network in torch from a model folder, which says what kind of encoder it is and holds its weights."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import transformers

from smallprint.conf.errors import ModelError
from smallprint.models.encoders.network import Network
from smallprint.models.folder import CONFIG, ROLES, WEIGHTS, ModelFolder

# ONNX orders an LSTM's gates input, output, forget, cell; torch has output last.
_GATES = [0, 2, 3, 1]


def stored_network(model: ModelFolder, *, dropout: float = 0.0, with_roles: bool = False) -> Network:
    config = transformers.AutoConfig.from_pretrained(model.path / CONFIG)
    role_tags = len(model.manifest.get("role_tags", ())) if with_roles else 0
    network = Network(config, model.manifest["encoder"]["heads"], dropout=dropout, role_tags=role_tags)
    arrays = _arrays(onnx.load(model.path / WEIGHTS))
    stored = {name.removesuffix(".T"): array.T if name.endswith(".T") else array for name, array in arrays.items()}
    if network.role_tagger:
        # An older tagger lacks some layers. As they are made, they add nothing.
        as_made = {name: weights.numpy() for name, weights in network.role_tagger.state_dict().items()}
        stored |= {f"role_tagger.{name}": each for name, each in (as_made | _role_weights(model.path / ROLES)).items()}
    if missing := [name for name, _ in network.named_parameters() if name not in stored]:
        raise ModelError(f"The model {model.id} runs on a CPU only: its file does not name {missing[0]}.")
    load_weights(network, stored)
    return network


def load_weights(network: torch.nn.Module, stored: Mapping[str, Any]) -> None:
    """Set a network's weights by name. Unlike `load_state_dict`, this takes layers that were pruned narrower."""
    for name, parameter in network.named_parameters():
        parameter.data = torch.asarray(stored[name], copy=True).contiguous()
    for layer in (module for module in network.modules() if isinstance(module, torch.nn.Linear)):
        layer.out_features, layer.in_features = layer.weight.shape


def _arrays(model: onnx.ModelProto) -> dict[str, np.ndarray]:
    """Return an ONNX model's weights by name, with those in int8 made floats again."""
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    floats = {}
    for name, array in arrays.items():
        plain = name.removesuffix("_quantized")
        if plain != name:
            zero, scale = arrays[f"{plain}_zero_point"], arrays[f"{plain}_scale"]
            if scale.ndim == 2:  # An LSTM's, by direction.
                zero, scale = zero[:, None], scale[:, None]
            array = (array.astype(np.float32) - zero) * scale
        floats[plain] = array
    return floats


def _role_weights(path: Path) -> dict[str, np.ndarray]:
    """Return the role tagger's weights under torch's names. The export numbers them, so their operators tell."""
    model = onnx.load(path)
    weights = _arrays(model)
    layers: Counter[str] = Counter()
    for node in model.graph.node:
        inputs = [name.removesuffix("_quantized") for name in node.input]
        module = node.name.removeprefix("/").partition("/")[0]
        if node.op_type == "MatMulInteger":
            weights[f"{module}.weight"] = weights[inputs[1]].T
        elif node.op_type == "DynamicQuantizeLSTM":
            for direction, suffix in enumerate((f"l{layers[module]}", f"l{layers[module]}_reverse")):
                from_input, from_state, biases = (weights[name][direction] for name in inputs[1:4])
                parts = from_input.T, from_state.T, *np.split(biases, 2)
                for name, part in zip(("weight_ih", "weight_hh", "bias_ih", "bias_hh"), parts, strict=True):
                    weights[f"{module}.{name}_{suffix}"] = np.concatenate([np.split(part, 4)[at] for at in _GATES])
            layers[module] += 1
    return weights
