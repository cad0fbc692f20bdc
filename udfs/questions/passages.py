"""What a question is asked of: a segment, with the line that leads into it if it is part of a list."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from smallprint.udfs.text.segment import Segment

ANSWERED_NO = " [No]"
"""It ends a passage that a table answers so."""
_SHORT, _LEAD_IN_WORDS = 200, 22
_WHOLE_WORDS, _PART_WORDS, _PART_STEP, _OPENING_WORDS = 26, 16, 5, 5
_ROW_SEGMENTS = 4
_BARE_ANSWER = re.compile(r"(?:[\w ?]{1,30}[:?] ?)?(yes|no)\.?", re.I)
_LIST_MARK = re.compile(r"[•·*–-]|\(?\w{1,3}[.)] |[a-z]")


class Passage(NamedTuple):
    """A segment's text, with the line that leads into its list and the heading above it."""

    text: str
    lead_in: str = ""
    heading: str = ""
    is_heading: bool = False

    @property
    def whole(self) -> str:
        """The lead-in and the text as one sentence."""
        return f"{self.lead_in} {self.text}".strip()

    def parts(self) -> list[str]:
        """Return the passage, or for a long one its overlapping windows, each after the passage's opening words.

        One vector of a whole long passage would lose a single item of a list.
        """
        tokens = self.whole.split()
        if len(tokens) <= _WHOLE_WORDS:
            return [self.whole]
        last = len(tokens) - _PART_WORDS
        starts = [*range(0, last, _PART_STEP), last]
        return [
            " ".join(tokens[: min(start, _OPENING_WORDS)] + tokens[start : start + _PART_WORDS]) for start in starts
        ]


def passages_of(segments: Sequence[Segment]) -> list[Passage]:
    """Return a passage for each segment. A cookie dialog's are empty, since it is not the policy."""
    passages, lead_in = [], ""
    for text, context, kind, _ in segments:
        heading = context.rpartition(" > ")[2]
        is_listed = kind in ("item", "cell") or _LIST_MARK.match(text) or (len(text) < _SHORT and text[-1:] != ".")
        if kind == "heading" or not is_listed:
            lead_in = ""
        if kind == "dialog":
            passages.append(Passage(""))
        else:
            passages.append(Passage(text, heading if kind == "cell" else lead_in, heading, kind in ("heading", "link")))
        if text.endswith(":"):
            lead_in = " ".join(text.split()[-_LEAD_IN_WORDS:])
    _carry_answers(segments, passages)
    return passages


def _carry_answers(segments: Sequence[Segment], passages: list[Passage]) -> None:
    """Append `ANSWERED_NO`, in place, to the passages of each table row that ends in "No".

    In a row of "Biometric information", "Fingerprints" and "No", the last cell denies the others.
    """
    row_start = 0
    for at, segment in enumerate(segments):
        if answer := _BARE_ANSWER.fullmatch(segment.text):
            for before in range(max(row_start, at - _ROW_SEGMENTS), at + 1) if answer[1].lower() == "no" else ():
                if passages[before].text and not passages[before].text.endswith("?"):
                    passages[before] = passages[before]._replace(text=passages[before].text + ANSWERED_NO)
            row_start = at + 1
        elif segment.kind == "heading":
            row_start = at
