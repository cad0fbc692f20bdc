"""Runs an encoder over cut-out spans, in torch."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from smallprint.conf.recipe import EncoderRecipe
from smallprint.jobs.runtime.progress import progress
from smallprint.models.encoders.network import mixed_precision, padded
from smallprint.udfs.learn.targets.spans import span_stretch
from smallprint.udfs.text.ngrams import Floats

_BATCH = 32


def pooled(
    by_token: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    inputs: Sequence[list[int]],
    recipe: EncoderRecipe,
    device: torch.device,
) -> Floats:
    """Return a vector for each input, by pooling those that `by_token` gives for its tokens."""
    distinct = sorted({tuple(tokens) for tokens in inputs}, key=lambda tokens: (len(tokens), tokens))
    vectors = {}
    with torch.inference_mode(), mixed_precision(device), progress("evaluate: spans", len(distinct)) as advance:
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            for tokens, row in zip(batch, by_token(*padded(batch, device)).float().cpu().numpy(), strict=True):
                vectors[tokens] = row[slice(*span_stretch(tokens, recipe))].mean(axis=0)
            advance(len(batch))
    return np.stack([vectors[tuple(tokens)] for tokens in inputs])
