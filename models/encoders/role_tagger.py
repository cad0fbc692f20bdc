"""The network that tags a sentence's words with their roles. Needs torch; scans run its ONNX export instead."""

import torch

_WIDTH, _NARROW, _MEMORY = 192, 64, 128
_FARTHEST = 6
_STATE_DROPOUT, _DROPOUT = 0.15, 0.25


class RoleTagger(torch.nn.Module):
    """Reads the encoder's states of a sentence's words once for all its verbs, and then once more for each verb."""

    def __init__(self, width: int, tags: int) -> None:
        super().__init__()
        self.word, self.verb = torch.nn.Linear(width, _WIDTH), torch.nn.Linear(width, _NARROW)
        self.sentence_reader = torch.nn.LSTM(width, _MEMORY, batch_first=True, bidirectional=True)
        self.context, self.gate = torch.nn.Linear(2 * _MEMORY, _WIDTH), torch.nn.Linear(_WIDTH, _WIDTH)
        self.distance = torch.nn.Embedding(2 * _FARTHEST + 1, _NARROW)
        self.reader = torch.nn.LSTM(
            _WIDTH + 2 * _NARROW, _MEMORY, 2, batch_first=True, bidirectional=True, dropout=_DROPOUT
        )
        self.tags = torch.nn.Linear(2 * _MEMORY + _WIDTH, tags)
        # They add nothing at first, so training can go on from an older tagger, which lacks them.
        for weights in (*self.context.parameters(), *self.gate.parameters()):
            torch.nn.init.zeros_(weights)

    def forward(self, words: torch.Tensor, verbs: torch.Tensor, sentences: torch.Tensor | None = None) -> torch.Tensor:
        """Return logits of shape (verbs, words, tags), from states of shape (sentences, words, width).

        `verbs` has each verb's place among its words, and `sentences` its sentence, which by default is the first.
        """
        sentences = torch.zeros_like(verbs) if sentences is None else sentences
        length = words.shape[1]
        words = self._thinned(words, _STATE_DROPOUT)
        in_context = self.word(words) + self.context(self._thinned(self.sentence_reader(words)[0], _DROPOUT))
        verb, gate = (
            layer(states.flatten(0, 1).index_select(0, sentences * length + verbs))[:, None]
            for layer, states in ((self.verb, words), (self.gate, in_context))
        )
        word = self._thinned(in_context.index_select(0, sentences), _STATE_DROPOUT) * (1 + gate.tanh())
        distances = torch.arange(length, device=words.device)[None] - verbs[:, None]
        place = self.distance(distances.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST).to(word.dtype)
        read, _ = self.reader(torch.cat([word, verb.expand(-1, length, -1), place], dim=-1))
        return self.tags(torch.cat([self._thinned(read, _DROPOUT), word], dim=-1))

    def _thinned(self, states: torch.Tensor, share: float) -> torch.Tensor:
        """Apply dropout with one mask for all of a sentence's words, which is far cheaper on a CPU."""
        if not self.training:
            return states
        return states * torch.nn.functional.dropout(torch.ones_like(states[:, :1]), share)
