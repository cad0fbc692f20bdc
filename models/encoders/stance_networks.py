"""The stance models as torch trains them. Both give logits of shape (passages, topics, 6).

Of the six, the first five are of the stances and the last is of being on the topic. The layer that tells stances
apart is shared by all topics, so what it learns of refusing deletion serves for appeals.
"""

from collections.abc import Sequence

import torch

from smallprint.models.encoders.link_network import LinkNetwork
from smallprint.models.encoders.network import Network

_STANCES, _STANCE_UNITS = 5, 128
_RARELY_ON_TOPIC = -4.0


class StanceNetwork(torch.nn.Module):
    """Encodes a passage once. Each topic then attends to its own words in it, and their stance is classified."""

    def __init__(self, encoder: str, topics: int, separator: int, linker: Sequence[int]) -> None:
        """`linker` has the sizes of the `LinkNetwork` that shares the encoder."""
        super().__init__()
        self.encoder, self.separator = Network(encoder, {}, dropout=0.0).encoder, separator
        width = self.encoder.config.hidden_size
        self.attention = torch.nn.Linear(width, topics, bias=False)
        self.relevance = torch.nn.Parameter(torch.zeros(topics, width))
        self.words = torch.nn.Linear(width, _STANCE_UNITS)
        self.topic = torch.nn.Parameter(torch.zeros(topics, _STANCE_UNITS))
        self.stance = torch.nn.Linear(_STANCE_UNITS, _STANCES)
        self.bias = torch.nn.Parameter(torch.tensor([0.0] * _STANCES + [_RARELY_ON_TOPIC]).repeat(topics, 1))
        self.linker = LinkNetwork(width, *linker)

    def states(self, tokens: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        is_passage = ((tokens == self.separator).long().cumsum(dim=1) > 0).long()
        return self.encoder(input_ids=tokens, attention_mask=mask, token_type_ids=is_passage).last_hidden_state

    @torch.no_grad()
    def start_from_definitions(self, tokens: torch.Tensor, mask: torch.Tensor) -> None:
        """Point each topic, and then each of the linker's names, at the words that are like its definition's.

        So a rare one is learnt sooner.
        """
        meanings = (self.states(tokens, mask) * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        parts = meanings.tensor_split([len(self.relevance)])
        of_topics, of_names = (torch.nn.functional.normalize(each - each.mean(dim=0), dim=-1) for each in parts)
        self.attention.weight.copy_(of_topics)
        self.relevance.copy_(of_topics)
        self.linker.names.weight.copy_(2 * of_names)

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor | None = None) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the logits, and the states that the linker reads."""
        states = self.states(tokens, mask)
        attention = self.attention(states).transpose(1, 2).float()
        if mask is not None:
            attention = attention.masked_fill(mask[:, None] == 0, -1e4)
        attention = attention.softmax(dim=-1)
        relevance = ((attention @ states) * self.relevance).sum(dim=-1, keepdim=True)
        stances = self.stance(torch.nn.functional.gelu(attention @ self.words(states) + self.topic))
        return torch.cat([stances.float(), relevance.float()], dim=-1) + self.bias, states


class BagNetwork(torch.nn.Module):
    """One hidden layer over a passage's weighted n-grams."""

    def __init__(self, ngrams: int, units: int, topics: int) -> None:
        super().__init__()
        self.ngrams = torch.nn.EmbeddingBag(ngrams, units, mode="sum", sparse=True, include_last_offset=True)
        torch.nn.init.zeros_(self.ngrams.weight)
        self.hidden_bias = torch.nn.Parameter(torch.full((units,), 0.1))
        self.own = torch.nn.Parameter(0.1 * torch.randn(topics, _STANCES + 1, units))
        self.shared = torch.nn.Parameter(0.1 * torch.randn(_STANCES, units))
        self.bias = torch.nn.Parameter(torch.tensor([0.0] * _STANCES + [_RARELY_ON_TOPIC]).repeat(topics, 1))

    @property
    def output(self) -> torch.Tensor:
        """The last layer's weights, of shape (topics, 6, units)."""
        return self.own + torch.nn.functional.pad(self.shared, (0, 0, 0, 1))

    def forward(self, columns: torch.Tensor, starts: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
        """The arguments are the three arrays of a sparse matrix of passages by n-grams."""
        hidden = torch.relu(self.ngrams(columns, starts, values) + self.hidden_bias)
        return torch.einsum("ph,tsh->pts", hidden, self.output) + self.bias


def log_probabilities(logits: torch.Tensor) -> torch.Tensor:
    """Return the log-probability of each stance, silence last."""
    on_topic, logsigmoid = logits[..., -1:], torch.nn.functional.logsigmoid
    return torch.cat([logits[..., :-1].log_softmax(dim=-1) + logsigmoid(on_topic), logsigmoid(-on_topic)], dim=-1)


def stance_loss(logits: torch.Tensor, allowed: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Return the mean loss a passage, where any of the `allowed` stances of a topic counts as right."""
    right = log_probabilities(logits).masked_fill(~allowed, -1e4).logsumexp(dim=-1)
    return -(right * weights).sum(dim=-1).mean()
