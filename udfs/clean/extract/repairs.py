"""Makes a parsed page say what a reader sees: no struck text or icon names, addresses unmasked, frames in place."""

import html
import re
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_STRUCK_TAGS = ("del", "s", "strike")
_SIMPLE_SELECTOR = re.compile(r"\w*(?:[.#][A-Za-z_][\w-]*)+")
_LINE_THROUGH = re.compile(r"text-decoration(?:-line)?\s*:[^;}]*line-through", re.I)
_CLOUDFLARE_LINK = "/cdn-cgi/l/email-protection#"
_JOOMLA_ADDRESS = re.compile(r"var addy\w+ = ([^\n]*?');\s*addy\w+ = addy\w+ \+ ([^\n]*?');")
_DEEPEST_FRAME = 3
_ICONS = '[class*="material-icons"], [class*="material-symbols"], .google-symbols, mat-icon, md-icon'
_ICON_NAME = re.compile(r"[a-z0-9_]+")
_WAYBACK_TOOLBAR = "#wm-ipp-base, #wm-ipp, #donato"
_REPAIRED = (
    'del, s, strike, [style*="line-through" i], [data-cfemail], joomla-hidden-mail, span[id^="cloak"], '
    f'a[href*="{_CLOUDFLARE_LINK}"], time[datetime]:empty'
)


def repair(tree: LexborHTMLParser, markup: str, frames: Mapping[str, str]) -> None:
    """Change the tree in place. `frames` holds the pages saved beside this one, by their address."""
    _inline_frames(tree, frames)
    if tree.css_first(f'[id^="wm-ipp"], {_ICONS}'):
        _drop_toolbar_and_icons(tree)
    # Innermost first, since a change frees what lies in the element.
    for node in reversed(_unique(tree.css(_REPAIRED))):
        attributes = node.attributes
        if node.tag in _STRUCK_TAGS:
            if _is_closed(node, markup):
                _strike(node)
        elif _LINE_THROUGH.search(attributes.get("style") or ""):
            _strike(node)
        elif node.tag == "time":
            node.replace_with((attributes.get("datetime") or "")[:10])
        elif address := _masked_address(node, attributes):
            node.replace_with(address)
    for selector in _struck_selectors(tree):
        with suppress(SelectolaxError):
            for node in reversed(tree.css(f"body {selector}")):
                _strike(node)


def _drop_toolbar_and_icons(tree: LexborHTMLParser) -> None:
    """Drop the Wayback Machine's toolbar, and words such as `check_circle` that an icon font draws as pictures."""
    for node in reversed(_unique(tree.css(_WAYBACK_TOOLBAR))):
        node.decompose()
    for node in reversed(_unique(tree.css(_ICONS))):
        name, around = node.text().strip(), node.parent
        # A tick or cross alone in a cell is the cell's answer.
        is_answer = around and around.tag == "td" and around.text().strip() == name
        if _ICON_NAME.fullmatch(name) and not is_answer:
            node.replace_with(" ")


def _strike(node: LexborNode) -> None:
    if node.text().strip():  # A struck line break or space still parts the words around it.
        node.decompose()


def _unique(nodes: list[LexborNode]) -> list[LexborNode]:
    """Drop repeats: a query returns an element once for each selector that it matches."""
    return list({node.mem_id: node for node in nodes}.values())


def _inline_frames(tree: LexborHTMLParser, frames: Mapping[str, str]) -> None:
    for _ in range(_DEEPEST_FRAME):
        found = [(frame, frame.attributes) for frame in tree.css("iframe" if frames else "iframe[srcdoc]")]
        filled = [(frame, each.get("srcdoc") or frames.get(each.get("src") or "")) for frame, each in found]
        if not any(markup for _, markup in filled):
            return
        for frame, markup in filled:
            if markup:
                holder = tree.create_node("div")
                holder.inner_html = markup
                frame.replace_with(holder)


def _is_closed(node: LexborNode, markup: str) -> bool:
    """Return whether the tag has an end tag. A stray `<s>` would strike out the rest of the page."""
    return f"</{node.tag}>" in markup or f"</{node.tag}>".upper() in markup or f"&lt;/{node.tag}&gt;" in markup


def _struck_selectors(tree: LexborHTMLParser) -> set[str]:
    """Return the CSS selectors that strike text through, as Word and Google Docs do by a class."""
    selectors: set[str] = set()
    for style in tree.tags("style"):
        sheet = style.text()
        end = sheet.find("line-through")
        while end >= 0:
            start = sheet.rfind("{", 0, end)
            if _LINE_THROUGH.search(sheet, start, end + len("line-through")):
                named = sheet[sheet.rfind("}", 0, start) + 1 : start].split(",")
                selectors.update(filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, named)))
            end = sheet.find("line-through", end + 1)
    return selectors


def _masked_address(node: LexborNode, attributes: dict[str, str | None]) -> str | None:
    try:
        if node.tag == "joomla-hidden-mail":
            return "@".join(b64decode(attributes.get(part) or "").decode() for part in ("first", "last"))
        if (attributes.get("id") or "").startswith("cloak"):
            written = _JOOMLA_ADDRESS.search(node.next.text() if node.next else "")
            return written and html.unescape("".join(re.findall("'([^']*)'", written[1] + written[2])))
        masked = attributes.get("data-cfemail")
        if not masked and "protected" in node.text():
            masked = (attributes.get("href") or "").partition(_CLOUDFLARE_LINK)[2]
        key, *rest = bytes.fromhex(masked or "")
        return bytes(byte ^ key for byte in rest).decode().partition("?")[0]
    except ValueError:
        return None
