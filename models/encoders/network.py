"""One encoder with a head for each task. Needs torch; scans run its ONNX export instead."""

from collections.abc import Sequence

import torch
from transformers import AutoModel, PretrainedConfig

from smallprint.models.encoders.role_tagger import RoleTagger

# A CPU compiles kernels for each new shape, so lengths are rounded up.
_LENGTH_STEP = 8


class Network(torch.nn.Module):
    """A transformer with a head for each task. A head scores every token, and a segment gets its tokens' mean."""

    def __init__(
        self,
        encoder: str | PretrainedConfig,
        heads: dict[str, int],
        *,
        dropout: float = 0.1,
        hidden_head: bool = False,
        role_tags: int = 0,
    ) -> None:
        super().__init__()
        build = AutoModel.from_pretrained if isinstance(encoder, str) else AutoModel.from_config
        # On a CPU the fused attention has a slow backward pass in bf16. On a GPU, cuDNN plans it anew for each shape.
        self.encoder = build(encoder, attn_implementation="eager")
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        for module in self.encoder.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = dropout
            elif isinstance(module, torch.nn.LayerNorm):
                module.register_forward_hook(_as_autocast)
        width = self.encoder.config.hidden_size
        self.heads = torch.nn.ModuleDict()
        for task, labels in heads.items():
            hidden = [torch.nn.Linear(width, width), torch.nn.ReLU(), torch.nn.Dropout(0.2)] if hidden_head else []
            self.heads[task] = torch.nn.Sequential(*hidden, torch.nn.Linear(width, labels))
        self.role_tagger = RoleTagger(width, role_tags) if role_tags else None

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor | None = None) -> dict[str, torch.Tensor]:
        states = self.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state
        return {"states": states} | {task: head(states) for task, head in self.heads.items()}


def _as_autocast(_: torch.nn.Module, inputs: object, states: torch.Tensor) -> torch.Tensor:
    """Keep a LayerNorm's output in bf16 on a CPU. Converting at every layer takes a quarter of a training step."""
    return states.bfloat16() if torch.is_autocast_enabled("cpu") else states


def mixed_precision(device: torch.device) -> torch.autocast:
    """Return a context that uses bf16 where the hardware has it. Elsewhere bf16 is slower than fp32."""
    has_bf16 = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=has_bf16)


def padded(inputs: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the inputs padded to one length, and the mask of their real tokens."""
    tokens = torch.zeros((len(inputs), -(-max(map(len, inputs)) // _LENGTH_STEP) * _LENGTH_STEP), dtype=torch.long)
    mask = torch.zeros_like(tokens)
    for row, own in enumerate(inputs):
        tokens[row, : len(own)] = torch.tensor(own)
        mask[row, : len(own)] = 1
    return tokens.to(device), mask.to(device)


def stretch_sums(by_token: torch.Tensor, stretches: Sequence[Sequence[tuple[int, int]]]) -> torch.Tensor:
    """Sum a tensor of shape (windows, tokens, labels) over each stretch, to shape (all stretches, labels)."""
    places = [(row, start, end) for row, of_window in enumerate(stretches) for start, end in of_window]
    rows, starts, ends = torch.tensor(places, device=by_token.device).T
    sums = torch.nn.functional.pad(by_token.cumsum(dim=1), (0, 0, 1, 0))
    return sums[rows, ends] - sums[rows, starts]
