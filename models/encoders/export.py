"""Writes a trained network for scans: ONNX, in int8."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript.optimizer
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from smallprint.models.encoders.link_network import LinkNetwork
from smallprint.models.encoders.network import Network
from smallprint.models.encoders.role_tagger import RoleTagger
from smallprint.models.encoders.stance_networks import StanceNetwork
from smallprint.models.folder import CONFIG, ROLES, WEIGHTS
from smallprint.models.session import open_session
from smallprint.models.stances import LINKER

_Inputs = dict[str, tuple[torch.Tensor, dict[int, Any]]]
"""For each input of a graph, an example and its axes of any length."""
_TOKENS: _Inputs = {"tokens": (torch.ones((1, 9), dtype=torch.long), {1: torch.export.Dim.DYNAMIC})}


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the exporter and the quantiser, whose advice does not apply here."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


@_quietly()
def export(network: Network, folder: Path, length: int = 192) -> None:
    """Write the network into `folder`. It takes one unpadded window of up to `length` tokens, and outputs each head."""
    model = _graph_of(network, ["states", *network.heads], _TOKENS)
    _name_transposed_weights(model.graph, network)
    _save_in_int8(_without_empty_mask(model, length), folder / WEIGHTS)
    network.encoder.config.to_json_file(folder / CONFIG)
    if network.role_tagger:
        export_roles(network.role_tagger, folder / ROLES)


@_quietly()
def export_stances(network: StanceNetwork, folder: Path) -> None:
    """Write the stance encoder, for one unpadded passage or excerpt at a time."""
    _save_in_int8(_without_empty_mask(_graph_of(network, ["stances", "states"], _TOKENS), 9), folder / WEIGHTS)


@_quietly()
def export_linker(linker: LinkNetwork, folder: Path) -> None:
    """Write the linker, for one excerpt at a time."""
    tokens, passages = torch.export.Dim("tokens"), torch.export.Dim("passages")
    excerpt: _Inputs = {
        "states": (torch.ones((1, 9, linker.names.in_features)), {1: tokens}),
        "owners": (torch.zeros((1, 9), dtype=torch.long), {1: tokens}),
        "relations": (torch.ones((1, 3, 3), dtype=torch.long), {1: passages, 2: passages}),
    }
    onnx.save(_graph_of(linker, ["taken", "pairs"], excerpt), folder / LINKER)


def _graph_of(network: torch.nn.Module, outputs: list[str], inputs: _Inputs) -> onnx.ModelProto:
    examples, shapes = zip(*inputs.values(), strict=True)
    program = torch.onnx.export(
        network.eval(), examples, input_names=list(inputs), output_names=outputs, dynamic_shapes=shapes, verbose=False
    )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    holders: list[Any] = [model, model.graph, *model.graph.node, *model.graph.input, *model.graph.output]
    for holder in holders:
        del holder.metadata_props[:]
    del model.graph.value_info[:]
    return model


def _name_transposed_weights(graph: onnx.GraphProto, network: Network) -> None:
    """Give back the names that the exporter replaced by numbers, so that torch can load the file for a GPU."""
    linear = {name: each.weight for name, each in network.named_modules() if isinstance(each, torch.nn.Linear)}
    name_of = {weight.detach().numpy().T.tobytes(): f"{name}.weight.T" for name, weight in linear.items()}
    renamed = {}
    for tensor in graph.initializer:
        if name := name_of.get(np.ascontiguousarray(onnx.numpy_helper.to_array(tensor)).tobytes()):
            renamed[tensor.name] = tensor.name = name
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]


def _without_empty_mask(model: onnx.ModelProto, length: int) -> onnx.ModelProto:
    """Remove the attention mask, which adds only zeros to an unpadded window, unless that changes the output."""
    lean = copy.deepcopy(model)
    makers = {name: node for node in lean.graph.node for name in node.output}
    for softmax in (node for node in lean.graph.node if node.op_type == "Softmax"):
        if (maker := makers[softmax.input[0]]).op_type == "Add":
            softmax.input[0] = maker.input[0]
    onnxscript.optimizer.remove_unused_nodes(lean)
    window = {"tokens": np.arange(length)[None] % 5}
    before, after = (open_session(each.SerializeToString()).run(["states"], window)[0] for each in (model, lean))
    return lean if np.allclose(before, after, atol=1e-4) else model


def _save_in_int8(model: onnx.ModelProto, path: Path) -> None:
    full = path.with_suffix(".fp32.onnx")
    onnx.save(model, full)
    # Seven bits a weight: eight can overflow on processors without VNNI.
    quantize_dynamic(full, path, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
    full.unlink()


@_quietly()
def export_roles(tagger: RoleTagger, path: Path) -> None:
    """Write the role tagger, for one sentence at a time and any number of its verbs."""
    # Only the tracing exporter keeps an LSTM as one operator over any length.
    torch.onnx.export(
        tagger.eval(),
        (torch.ones((1, 9, tagger.word.in_features)), torch.tensor([1, 4])),
        str(path),
        input_names=["words", "verbs"],
        dynamic_axes={"words": {1: "length"}, "verbs": {0: "count"}},
        dynamo=False,
    )
    _save_in_int8(onnx.load(path), path)
