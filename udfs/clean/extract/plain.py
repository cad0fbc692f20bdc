"""Plain text, with hard-wrapped lines rejoined."""

import re
from itertools import pairwise

from smallprint.udfs.clean.extract.hyphens import ends_in_broken_word, joined_lines
from smallprint.udfs.text.blocks import BULLET, NUMBERING, Block, ends_sentence, tidy

_RULE = re.compile(r"[-=_*~#]{3,}")
_WIDEST_WRAP = 160
# Proportional fonts make the full lines of a PDF differ by about this much.
_FULL_LINE = 0.8
_DANGLING = (",", " and", " or", " of", " the", " to", " a", " in", " for", " with", " by", " our", " your")


def read_plain(text: str) -> list[Block]:
    lines = ["" if _RULE.fullmatch(line) else line for line in map(tidy, text.replace("\xad\n", "-\n").splitlines())]
    return [Block(text, "item" if BULLET.match(text) else "paragraph") for text in rejoin(lines)]


def rejoin(lines: list[str]) -> list[str]:
    """Join tidy lines into paragraphs. An empty line always ends one."""
    width = _wrap_width(lines)
    paragraphs: list[list[str]] = []
    previous, has_broken_word = "", False
    for line in lines:
        if previous and line and _continues(previous, line, width):
            paragraphs[-1].append(line)
            has_broken_word |= ends_in_broken_word(previous)
        elif line:
            paragraphs.append([line])
        previous = line
    if has_broken_word:
        whole = " ".join(lines).lower()
        return [joined_lines(paragraph, whole) for paragraph in paragraphs]
    return [" ".join(paragraph) for paragraph in paragraphs]


def _wrap_width(lines: list[str]) -> int | None:
    """The column at which the text was wrapped, if it was."""
    lengths = sorted(len(line) for line in lines if line)
    if len(lengths) < 3:
        return None
    width = lengths[int(0.9 * len(lengths))]
    if not 30 <= width <= _WIDEST_WRAP:
        return None
    full = [(line, after) for line, after in pairwise(lines) if len(line) >= _FULL_LINE * width]
    broken = sum(after[:1].islower() and not ends_sentence(line) for line, after in full)
    return width if broken >= max(2, 0.3 * len(full)) else None


def _continues(previous: str, line: str, width: int | None) -> bool:
    if BULLET.match(line):
        return False
    if previous[-1] == "-" and ends_in_broken_word(previous) and line[0].islower():
        return True
    unfinished = not ends_sentence(previous)
    if NUMBERING.match(line) and not (unfinished and width and len(previous) >= _FULL_LINE * width):
        return False
    if unfinished and 40 <= len(previous) <= _WIDEST_WRAP and line[0].islower():
        return width is not None or not previous[0].islower() or ends_sentence(line)
    if width is None:
        return 40 <= len(previous) <= _WIDEST_WRAP and previous.endswith(_DANGLING) and ";" not in previous[-6:]
    was_full = len(previous) + 1 + len(line.split(" ", 1)[0]) >= _FULL_LINE * width
    next_is_heading = len(line) < _FULL_LINE * width and not line.endswith(".") and not line[0].islower()
    return was_full and (unfinished or not next_is_heading)
