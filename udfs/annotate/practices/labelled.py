"""Paragraphs with the data practices that people found in them."""

from dataclasses import dataclass

from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment

PRACTICES = (
    "First Party Collection/Use",
    "Third Party Sharing/Collection",
    "User Choice/Control",
    "User Access, Edit and Deletion",
    "Data Retention",
    "Data Security",
    "Policy Change",
    "Do Not Track",
    "International and Specific Audiences",
    "Introductory/Generic",
    "Privacy contact information",
    "Practice not covered",
)


@dataclass
class LabelledParagraph:
    policy: str
    sentences: list[str]
    votes: Floats
    """By practice: the share of annotators who found it."""
    sentence_votes: Floats
    """By sentence and practice: the share who marked words there."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @property
    def labels(self) -> Floats:
        """For each practice, 1 if most annotators found it, and otherwise 0."""
        return (self.votes > 0.5).astype(self.votes.dtype)

    @property
    def targets(self) -> Floats:
        """The training target of each practice: mostly the majority's label, and partly the share of votes."""
        return 0.6 * self.labels + 0.4 * self.votes

    def segments(self, block: int = 0) -> list[Segment]:
        return [Segment(sentence, "", "paragraph", block) for sentence in self.sentences]
