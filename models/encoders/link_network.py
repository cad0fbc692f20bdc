"""The linker as torch trains it: a head over the stance encoder's states of an excerpt.

A word may name a category of data or a kind of receiver. A passage takes its data from some words and its receivers
from others, most often its own. That taking is the same for all names, so what is learnt of a reference to locations
serves for fingerprints.
"""

import torch
from torch.nn import functional

_UNITS, _KEY = 64, 32
_RARELY_NAMED, _RARELY_TAKEN = -6.0, -3.0
_LATER, _OWN = 0, 1
"""The first two relations of an excerpt's passages: a later one, from which nothing is taken, and itself."""
_NEVER, _TINY = -1e4, 1e-6
_CUED_WEIGHT, _UNCUED_WEIGHT = 0.4, 0.03


class LinkNetwork(torch.nn.Module):
    """A name is a category of data or a kind of receiver. The categories come first."""

    def __init__(self, width: int, categories: int, kinds: int, relations: int, outputs: int) -> None:
        super().__init__()
        self.sizes = [categories, kinds]
        self.names, self.words = torch.nn.Linear(width, categories + kinds), torch.nn.Linear(width, _UNITS)
        self.gist, self.role = torch.nn.Linear(width, 2 * _UNITS), torch.nn.Linear(width, 2 * _KEY)
        self.taker, self.source = torch.nn.Linear(2 * _UNITS, 2 * _KEY), torch.nn.Linear(2 * _UNITS, 2 * _KEY)
        self.relation = torch.nn.Embedding(relations, 2 * _KEY)
        self.relation_bias = torch.nn.Embedding(relations, 2)
        self.name = torch.nn.Parameter(torch.zeros(categories + kinds, _UNITS))
        self.data, self.receiver = torch.nn.Linear(_UNITS, 2 * _UNITS), torch.nn.Linear(_UNITS, 2 * _UNITS)
        self.passage, self.pair = torch.nn.Linear(2 * _UNITS, _UNITS), torch.nn.Linear(_UNITS, outputs)
        self.narrow, self.widen = torch.nn.Linear(width, _UNITS), torch.nn.Linear(_UNITS, width, bias=False)
        self.around = torch.nn.ModuleList(
            torch.nn.Conv1d(_UNITS, _UNITS, 5, padding=2 * step, dilation=step) for step in (1, 2)
        )
        self.passed = torch.nn.Linear(_UNITS, _KEY)
        self.between = torch.nn.Linear(2 * _KEY, _UNITS)
        self.deeper = torch.nn.Linear(_UNITS, _UNITS)
        self.register_buffer("side", torch.tensor([0] * categories + [1] * kinds))
        with torch.no_grad():
            self.names.bias.fill_(_RARELY_NAMED)
            self.passed.bias.fill_(_RARELY_TAKEN)
            self.relation.weight.zero_()
            for added in (self.widen, self.between, self.deeper):
                added.weight.zero_()
            self.relation_bias.weight.fill_(_RARELY_TAKEN)[_OWN] = 0  # At first a passage takes only from itself.

    def forward(
        self, states: torch.Tensor, owners: torch.Tensor, relations: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the probability that each passage takes each name from each token, and the logits of its pairs.

        The arguments are those of `Excerpt`, with a first axis of excerpts. The results have the shapes (excerpts,
        passages, names, tokens) and (excerpts, passages, categories, kinds, outputs).
        """
        nearby = self._nearby(states, owners >= 0)
        states = states + self.widen(nearby)
        owned = (owners[:, None] == torch.arange(relations.shape[1])[:, None]).float()
        gist = functional.gelu(owned @ self.gist(states) / owned.sum(dim=-1, keepdim=True).clamp(min=1))
        asking = self.taker(gist).unflatten(-1, (2, _KEY)) / _KEY**0.5
        keys = (self.source(gist)[:, None] + self.relation(relations)).unflatten(-1, (2, _KEY))
        by_passage = (asking[:, :, None] * keys).sum(dim=-1) + self.relation_bias(relations)
        by_passage = by_passage.masked_fill(relations[..., None] == _LATER, _NEVER).transpose(2, 3) @ owned[:, None]
        by_word = asking.transpose(1, 2) @ self.role(states).unflatten(-1, (2, _KEY)).permute(0, 2, 3, 1)
        takes = (by_passage + by_word.transpose(1, 2)).sigmoid() * (owners >= 0)[:, None, None]
        taken = takes.index_select(2, self.get_buffer("side")) * self.names(states).sigmoid().transpose(1, 2)[:, None]

        shares = (taken / (taken.sum(dim=-1, keepdim=True) + _TINY)).flatten(1, 2)
        meant = (shares @ self.words(states)).unflatten(1, (-1, sum(self.sizes))) + self.name
        of_data, of_receivers = meant.split(self.sizes, dim=2)
        data, data_key = self.data(of_data)[:, :, :, None].split(_UNITS, dim=-1)
        receiver, receiver_key = self.receiver(of_receivers)[:, :, None].split(_UNITS, dim=-1)
        hidden = data + (receiver + self.passage(gist)[:, :, None, None]) + data_key * receiver_key
        hidden = (hidden + self._between(nearby, shares)).relu()
        return taken, self.pair(hidden + self.deeper(hidden).relu())

    def _nearby(self, states: torch.Tensor, is_text: torch.Tensor) -> torch.Tensor:
        """Return what the few words on either side of each token say, such as a "not to" before it."""
        nearby = self.narrow(states).transpose(1, 2)
        for layer in self.around:
            nearby = nearby + functional.gelu(layer(nearby * is_text[:, None]))
        return nearby.transpose(1, 2)

    def _between(self, nearby: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
        """Return what each pair gets from the words between its two names, by counting learnt kinds of them."""
        places = shares @ self.passed(nearby).sigmoid().cumsum(dim=1)
        of_data, of_receivers = places.unflatten(1, (-1, sum(self.sizes))).split(self.sizes, dim=2)
        counts = (of_receivers[:, :, None] - of_data[:, :, :, None]).tanh()
        return self.between(torch.cat([counts.relu(), (-counts).relu()], dim=-1))

    def loss(
        self, states: torch.Tensor, owners: torch.Tensor, relations: torch.Tensor, targets: list[torch.Tensor]
    ) -> torch.Tensor:
        """Return the summed loss, for the targets of `LinkExample`."""
        (taken, pairs), (cued, names, name_weights, wanted, weights) = self(states, owners, relations), targets
        absent = torch.log1p(-taken * (1 - _TINY)).sum(dim=-1)
        by_name = torch.where(names > 0, torch.log(_TINY - torch.expm1(absent)), absent) * name_weights
        cue_weights = torch.where(cued > 0, _CUED_WEIGHT, _UNCUED_WEIGHT) * (owners >= 0)[..., None]
        by_cue = functional.binary_cross_entropy_with_logits(self.names(states), cued, cue_weights, reduction="sum")
        return (
            functional.binary_cross_entropy_with_logits(pairs, wanted, weights, reduction="sum")
            + by_cue
            - by_name.sum()
        )
