"""What every format is reduced to: blocks of text in reading order."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ufffe\uffff]"
    r"|(?<![^\x00-\u04ff])[\u200c\u200d]+"  # Joiners matter only in emoji and some scripts.
)
_LIGATURES = re.compile("[\ufb00-\ufb06]")
BULLET = re.compile(r"(?:[•●○◦▪■‣∙·\uf0b7\uf0a7]\s*|[-*+–]\s+)(?=\S)")
NUMBERING = re.compile(r"(?:\(?(?:\d{1,2}(?:\.\d{1,2})*|[A-Za-z]|[ivxIVX]{1,4})[.)]|\d{1,2}(?:\.\d{1,2})+)\s")


@dataclass(slots=True)
class Block:
    """A heading, paragraph, list item, table cell or dialog of a document, before it is cut into segments."""

    text: str
    kind: str = "paragraph"
    """`heading`, `paragraph`, `item`, `cell` or `dialog`."""
    level: int = 0
    """A heading's rank; 1 is the highest."""
    bold: bool = False
    linked: bool = False
    """Whether nearly all of the text lies in links."""
    headers: tuple[str, ...] = ()
    """The row and column headers of a table cell."""
    margin: str = ""
    """For a dated line from outside the body, where it stood, such as `Page footer`."""

    @property
    def is_prose(self) -> bool:
        return len(self.text) >= 80 and not self.linked


@dataclass(slots=True)
class Page:
    """What a reader of one file format returns: the document's blocks, and what else the file says of itself."""

    blocks: list[Block]
    url: str | None = None
    title: str = ""
    do_not_sell_link: bool = False
    mail_links: Sequence[tuple[str, str]] = ()
    """The words and the address of each `mailto:` link whose words do not show it."""
    scripted: bool = False
    partial: str | None = None
    """What of the document could not be read, and the cure."""
    saved_on: date | None = None
    site: str | None = None
    """Whose policy it is, where a corpus says so in a note above it."""
    has_placeholder: bool = False
    """Whether an empty element waits for a script to put a policy in it."""


def tidy(text: str) -> str:
    """Return the text with single spaces, no invisible characters and composed Unicode. Its words do not change."""
    text = text.replace("\xa0", " ").strip()
    is_printable = text.isprintable()
    if not is_printable or "  " in text:
        text = " ".join(text.split())
        is_printable = is_printable or text.isprintable()
    if is_printable and (text.isascii() or unicodedata.is_normalized("NFKC", text)):
        return text
    text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”’)").endswith((".", "!", "?", ":", ";"))
