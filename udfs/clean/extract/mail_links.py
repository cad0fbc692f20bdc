"""Finds the `mailto:` links of a page whose words do not show their address, and the segments that hold them."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from smallprint.udfs.text.blocks import tidy
from smallprint.udfs.text.segment import Segment

_ADDRESS = re.compile(r"mailto: ?([\w.+-]{1,64}@[a-z0-9.-]{1,120}\.[a-z]{2,12})", re.ASCII)
_MOST_LINKS, _LEAD_CHARACTERS = 50, 30


def mail_links(tree: LexborHTMLParser) -> list[tuple[str, str]]:
    """Return each link's words, after the few of its sentence that precede it, and its address."""
    found = []
    for link in tree.css('a[href^="mailto:" i]')[:_MOST_LINKS]:
        address, label = _ADDRESS.match(unquote(link.attributes["href"] or "").lower()), link.text()
        if address and label.strip() and address[1] not in label.lower():
            before = (link.prev.text_content or "") if link.prev else ""
            found.append((tidy(re.split(r"[.!?]\s", before[-_LEAD_CHARACTERS:])[-1] + label), address[1]))
    return found


def placed_links(links: Sequence[tuple[str, str]], segments: Sequence[Segment]) -> str | None:
    """Return a line for each link whose words lie in just one segment: that segment's position, and the address."""
    lines = []
    for words, address in dict.fromkeys(links):
        positions = [at for at, segment in enumerate(segments) if words in segment.text]
        if len(positions) == 1:
            lines.append(f"{positions[0]} {address}")
    return "\n".join(lines) or None
