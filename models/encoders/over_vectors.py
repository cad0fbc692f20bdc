"""The networks that Kumar et al. (2019) put over word vectors. Each makes one yes/no decision a label."""

import torch
from torch import nn


class Cbow(nn.Module):
    """A network of its own for each label, over the mean of a paragraph's vectors. They run side by side."""

    def __init__(self, width: int, labels: int, hidden: int = 64) -> None:
        super().__init__()
        self.labels = labels
        self.first = nn.Linear(width, labels * hidden)
        self.second = nn.Conv1d(labels * hidden, labels * hidden, 1, groups=labels)
        self.last = nn.Conv1d(labels * hidden, labels, 1, groups=labels)

    def forward(self, means: torch.Tensor) -> torch.Tensor:
        hidden = nn.functional.dropout(self.first(means).relu(), 0.3, self.training).T[None]
        return self.last(nn.functional.dropout(self.second(hidden).relu(), 0.2, self.training))[0].T


class Cnn(nn.Module):
    """Two blocks of convolution, ReLU and max pooling, which the labels share."""

    def __init__(self, width: int, labels: int, filters: int = 200) -> None:
        super().__init__()
        self.first = nn.Conv1d(width, filters, 3, padding=1)
        self.second = nn.Conv1d(filters, filters, 5, padding=2)
        self.last = nn.Linear(filters, labels)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        """Return each paragraph's logits, from `vectors` of shape (paragraphs, words, dimensions)."""
        hidden = nn.functional.max_pool1d(self.first(vectors.transpose(1, 2)).relu(), 4)
        return self.last(nn.functional.dropout(self.second(hidden).relu().amax(dim=2), 0.3, self.training))
