"""Removes the note that an archive puts above a captured page, and keeps the site, address and date that it gives."""

import re

from smallprint.udfs.clean.sites import archived_on, original_url
from smallprint.udfs.text.blocks import Page

_PRINCETON = re.compile(
    r"\s*(?:> \*|<!--)The following (?:text is extracted and transformed from|is the downloaded HTML source of) the "
    r"(?P<site>\S+) privacy policy that was archived on [^(]{1,200}"
    r"\((?P<snapshot>https?://web\.archive\.org/\S+)\) for the most accurate reproduction\.(?:\*|-->)\s*"
)
_LONGEST_NOTE = 4000
_WAYBACK_LINE = re.compile(r"The Wayback Machine - (https?://web\.archive\.org/web/\S+) ?")
_LONGEST_TOOLBAR = 60
"""In blocks."""


def princeton_note(text: str) -> re.Match[str] | None:
    """Match the first lines of a Markdown or HTML file of the Princeton-Leuven corpus."""
    return _PRINCETON.match(text[:_LONGEST_NOTE].replace("\xa0", " "))


def apply_note(note: re.Match[str], page: Page) -> None:
    page.site, page.url, page.saved_on = note["site"], original_url(note["snapshot"]), archived_on(note["snapshot"])


def drop_wayback_line(page: Page) -> None:
    """Drop the line that ends the Wayback Machine's toolbar, and the toolbar too if it was saved as text."""
    for at, block in enumerate(page.blocks[:_LONGEST_TOOLBAR]):
        if line := _WAYBACK_LINE.search(block.text):
            page.url = line[1]
            has_toolbar = any("About this capture" in each.text for each in page.blocks[: at + 1])
            block.text = ("" if has_toolbar else block.text[: line.start()]) + block.text[line.end() :]
            del page.blocks[0 if has_toolbar else at : at + (not block.text)]
            return
