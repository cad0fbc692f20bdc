"""One encoder with a head for each task. Needs torch; scans run its ONNX export instead."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel

# A CPU compiles kernels for each new shape, so lengths are rounded up.
_LENGTH_STEP = 16


class Network(torch.nn.Module):
    """Every head scores every token. A segment's score is the mean over its tokens."""

    def __init__(self, encoder: str, heads: dict[str, int], *, dropout: float = 0.1, hidden_head: bool = False) -> None:
        super().__init__()
        # On a CPU the fused attention has a slow backward pass in bf16.
        attention = None if torch.cuda.is_available() else "eager"
        self.encoder = AutoModel.from_pretrained(encoder, attn_implementation=attention)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        for module in self.encoder.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = dropout
        width = self.encoder.config.hidden_size
        self.heads = torch.nn.ModuleDict()
        for task, labels in heads.items():
            hidden = [torch.nn.Linear(width, width), torch.nn.ReLU(), torch.nn.Dropout(0.2)] if hidden_head else []
            self.heads[task] = torch.nn.Sequential(*hidden, torch.nn.Linear(width, labels))

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor | None = None) -> dict[str, torch.Tensor]:
        states = self.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state
        return {task: head(states) for task, head in self.heads.items()}


def mixed_precision(device: torch.device) -> torch.autocast:
    """bf16 where the hardware has it. Elsewhere it is emulated, and slower than fp32."""
    has_bf16 = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=has_bf16)


def padded(inputs: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """A batch of tokens, and its mask."""
    tokens = torch.zeros((len(inputs), -(-max(map(len, inputs)) // _LENGTH_STEP) * _LENGTH_STEP), dtype=torch.long)
    mask = torch.zeros_like(tokens)
    for row, own in enumerate(inputs):
        tokens[row, : len(own)] = torch.tensor(own)
        mask[row, : len(own)] = 1
    return tokens.to(device), mask.to(device)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantiser give advice that does not apply here."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


@_quietly()
def export_onnx(network: Network, path: Path) -> None:
    """Write the network in int8, for one unpadded window at a time, with an output for each head."""
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic

    program = torch.onnx.export(
        network.eval(),
        (torch.ones((1, 9), dtype=torch.long),),
        input_names=["tokens"],
        output_names=list(network.heads),
        dynamic_shapes=({1: torch.export.Dim.DYNAMIC},),
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    holders: list[Any] = [model, model.graph, *model.graph.node, *model.graph.input, *model.graph.output]
    for holder in holders:
        del holder.metadata_props[:]
    del model.graph.value_info[:]
    full = path.with_suffix(".fp32.onnx")
    onnx.save(model, full)
    # Seven bits a weight: eight can overflow on processors without VNNI.
    quantize_dynamic(full, path, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
    full.unlink()
