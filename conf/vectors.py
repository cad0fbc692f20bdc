"""How word vectors are trained."""

import re
from typing import Literal

from smallprint.conf.settings import Positive, Settings


class Embedding(Settings, frozen=True, kw_only=True):
    """The settings of one set of fastText vectors."""

    name: str
    dimensions: Positive = 100
    texts: Positive | None = None
    """How many texts to train on. Default: all. Every smaller sample lies inside every larger one."""
    epochs: Positive = 5
    method: Literal["skipgram", "cbow"] = "skipgram"
    least_count: Positive = 5
    """A word that is rarer than this gets no vector of its own."""
    buckets: Positive = 200_000
    """Hash buckets for parts of words. fastText's own two million would make each file ten times as large."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,80}", self.name, re.ASCII):
            raise ValueError("a name may hold only letters, digits, ., - and _")
