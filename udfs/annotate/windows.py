"""Packs a policy into windows of neighbouring segments for an encoder. No text is cut short."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tokenizers import Tokenizer

from smallprint.udfs.annotate.tokens import fastest_tokenizer
from smallprint.udfs.text.ngrams import Indices
from smallprint.udfs.text.segment import Segment

_COLUMN_TOKENS = 16


@dataclass
class Window:
    """One input of the encoder: the tokens of some neighbouring segments, after those of their headings."""

    tokens: list[int]
    pieces: list[tuple[int, int, int]] = field(default_factory=list)
    """Position of a segment, and where its tokens start and end. A long segment has several pieces."""

    @property
    def positions(self) -> list[int]:
        return [position for position, _, _ in self.pieces]


class Packer:
    def __init__(self, tokenizer: Tokenizer, length: int) -> None:
        self._tokenizer = tokenizer
        self._fastest = fastest_tokenizer(tokenizer)
        self._length = length
        wrapped = tokenizer.encode("").ids
        self._start, self._separator = wrapped[:-1], wrapped[-1:]

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return self._fastest.tokens(texts)

    def offsets(self, text: str) -> Indices:
        """Return the character offsets of the text's tokens, with shape (tokens, 2)."""
        return self._fastest.offsets(text)

    @property
    def blank(self) -> int:
        """The id of the mask token, which stands for a hidden word in training."""
        return next((at for name in ("[MASK]", "<mask>") if (at := self._tokenizer.token_to_id(name))), 0)

    def alone(self, tokens: list[int]) -> list[int]:
        """Return one passage's tokens as a whole input, truncated and with the special tokens around them."""
        return self._start + tokens[: self._length - len(self._start) - 1] + self._separator

    def pack(self, segments: Sequence[Segment], *, first_length: int | None = None) -> list[Window]:
        """Pack segments into windows that open with their headings and lead-in. `first_length` shifts all the cuts."""
        contexts = list({segment.context for segment in segments})
        context_tokens = dict(zip(contexts, self.tokens(contexts), strict=True))
        column_tokens = dict(zip(contexts, self.tokens([f"{c.rpartition(' > ')[2]}:" for c in contexts]), strict=True))
        budget = self._length // 8
        windows: list[Window] = []
        room, previous_block = 0, -1
        lead_in: list[int] = []
        for position, (segment, tokens) in enumerate(
            zip(segments, self.tokens([s.text for s in segments]), strict=True)
        ):
            if segment.kind == "dialog":
                continue
            if segment.kind == "heading" or (segment.kind == "paragraph" and len(tokens) > 40):
                lead_in = []
            opening = [] if segment.block == previous_block else self._separator
            if opening and segment.kind == "cell":
                opening = opening + column_tokens[segment.context][-min(_COLUMN_TOKENS, budget) :]
            rest = tokens
            while rest:
                if len(opening) + len(rest) > room:
                    head = self._start + context_tokens[segment.context][-budget:] + lead_in[-budget:]
                    length = first_length if first_length and not windows else self._length
                    windows.append(Window(head))
                    opening = opening or self._separator
                    room = max(length - len(head) - 1, len(opening) + 1)
                window, taken = windows[-1], rest[: room - len(opening)]
                start = len(window.tokens) + len(opening)
                window.tokens += opening + taken
                window.pieces.append((position, start, len(window.tokens)))
                room -= len(opening) + len(taken)
                rest = rest[len(taken) :]
            previous_block = segment.block
            if segment.text.endswith(":"):
                lead_in = tokens
        for window in windows:
            window.tokens += self._separator
        return windows
