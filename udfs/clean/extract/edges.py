"""What stands before a policy's first sentence and after its last: menus and footer links that no tag marks."""

import re
from itertools import groupby

from smallprint.udfs.clean.extract.boilerplate import is_do_not_sell_link
from smallprint.udfs.text.blocks import Block
from smallprint.udfs.text.dates import is_dated_line

_RIGHT = re.compile(
    r"\bright to\b|\b(?:delet|correct|access|know|opt.out|limit|appeal).*\b(?:information|data)\b", re.I
)
_MENU_LINKS = 5
_SMALL_PRINT = re.compile(r"©|\(c\) ?\d{4}|copyright|all rights reserved", re.I)


def without_outer_menus(blocks: list[Block]) -> list[Block]:
    """Drop long runs of bare links before the first sentence and after the last: menus that no tag marks."""
    first = next((at for at, block in enumerate(blocks) if _is_body_text(block)), None)
    if first is None:
        return blocks
    last = next(at for at in reversed(range(len(blocks))) if _is_body_text(blocks[at]))

    def without_menus(edge: list[Block]) -> list[Block]:
        runs = [list(run) for _, run in groupby(edge, _is_bare_link)]
        return [block for run in runs if not _is_menu(run) for block in run]

    # Links straight after a colon are what the sentence points to.
    end = len(blocks) if blocks[last].text.endswith(":") else last + 1
    return without_menus(blocks[:first]) + blocks[first:end] + without_menus(blocks[end:])


def _is_menu(run: list[Block]) -> bool:
    if len(run) < _MENU_LINKS or not _is_bare_link(run[0]):
        return False
    rights = sum(bool(_RIGHT.search(block.text)) for block in run)
    return rights < max(2, len(run) / 4)


def _is_bare_link(block: Block) -> bool:
    is_short_link = block.linked and len(block.text) < 60
    return is_short_link and block.kind in ("paragraph", "item") and not is_dated_line(block.text)


def without_trailing_links(blocks: list[Block]) -> tuple[list[Block], bool]:
    """Drop a "Do Not Sell" link that follows all the prose, as in an unmarked footer; say if there was one."""
    end = len(blocks)
    while end and not _is_body_text(blocks[end - 1]):
        end -= 1
    if not end:
        return blocks, False
    # Straight after a colon, the link is what the sentence points to.
    end += blocks[end - 1].text.endswith(":")
    tail = [block for block in blocks[end:] if not any(map(is_do_not_sell_link, re.split("[|•·]", block.text)))]
    return blocks[:end] + tail, len(tail) < len(blocks[end:])


def with_more_body(blocks: list[Block], more: list[Block]) -> list[Block]:
    """Insert `more` after the last sentence, and so before whatever is left of a footer."""
    end = len(blocks)
    while more and end and not _is_body_text(blocks[end - 1]):
        end -= 1
    end = end or len(blocks)
    return blocks[:end] + more + blocks[end:]


def _is_body_text(block: Block) -> bool:
    if block.linked or block.margin or block.kind == "dialog" or "|" in block.text:
        return False
    return (block.is_prose or block.text.endswith((".", ":"))) and not _SMALL_PRINT.search(block.text)
