"""The labels and disclosures that a model finds in a text, as the lake stores them."""

from typing import NamedTuple


class Tag(NamedTuple):
    """A label on the segment at `position`."""

    position: int
    label: str
    score: float


class Disclosure(NamedTuple):
    """A model's answer on one label for a whole text. `nearest` is its best segment, even where none is evidence."""

    label: str
    score: float
    """The probability that the text makes the disclosure."""
    evidence: list[int]
    """The segments that make it, the one to cite first. Empty if the text does not make it."""
    nearest: int
    denied: bool | None = None
    """Whether the evidence says that the business does not do the thing. None from a model of format 1."""
    regions: list[str] | None = None
    """For a right that is granted: the only places whose people have it. Empty if everyone has it."""


class Tags(NamedTuple):
    labels: list[Tag]
    disclosures: list[Disclosure]
    """One for each of the model's labels."""
