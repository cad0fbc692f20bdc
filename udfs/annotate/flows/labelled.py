"""The parameters of a flow, and the examples in which people marked them."""

from dataclasses import dataclass, field

from smallprint.udfs.text.sentence import Span

PARAMETERS = ("sender", "receiver", "subject", "attribute", "transmission_principle")
MARKS = (*PARAMETERS, "verb", "negation")
"""What the flows head says of each token. One more output says whether the sentence holds a flow."""


@dataclass
class FlowExample:
    text: str
    has_flow: bool | None
    """None where its labels do not settle that."""
    spans: dict[str, list[Span]]
    """By mark. A mark that nobody labelled is left out; one labelled as absent is empty."""
    doubtful: dict[str, list[Span]] = field(default_factory=dict)
    """Words that may or may not bear the mark."""
    weight: float = 1.0
    """How far `has_flow` is to be trusted."""
    unscored: frozenset[str] = frozenset()
    """Parameters whose labels are good enough to learn from, but not to be scored on."""

    @property
    def scored(self) -> list[str]:
        return [parameter for parameter in PARAMETERS if parameter in self.spans and parameter not in self.unscored]

    def phrases(self, mark: str) -> list[str]:
        return [self.text[start:end] for start, end in self.spans[mark]]
