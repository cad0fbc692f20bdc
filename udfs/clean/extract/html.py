"""HTML to blocks: all the text that a reader could open, collapsed sections included."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from smallprint.udfs.clean.extract.boilerplate import without_regions
from smallprint.udfs.clean.extract.edges import with_more_body, without_outer_menus
from smallprint.udfs.clean.extract.embedded import embedded_blocks
from smallprint.udfs.clean.extract.mail_links import mail_links
from smallprint.udfs.clean.extract.repairs import repair
from smallprint.udfs.clean.extract.unloaded import has_placeholder, unloaded_part
from smallprint.udfs.clean.extract.walker import Walker
from smallprint.udfs.text.blocks import Block, Page, tidy

_SAVED_FROM = re.compile(r"saved from url=\(\d+\)(https?://\S+)")
# A page with more prose than this is no mere shell.
_LONGEST_SHELL = 6000


def read_html(markup: str, frames: Mapping[str, str] | None = None) -> Page:
    """Read a page's text. `frames` holds the pages saved beside it, by their address."""
    tree, walker = _walk(markup, frames or {})
    scripted = tree.css_first("script") is not None
    blocks = without_outer_menus(without_regions(walker.blocks, walker.regions))
    blocks = with_more_body(blocks, embedded_blocks(tree, walker.blocks, _read_fragment))
    is_short = sum(len(block.text) for block in blocks if block.is_prose and block.kind != "dialog") < _LONGEST_SHELL
    title = tree.css_first("head > title")
    return Page(
        blocks,
        url=_own_url(tree, markup),
        title=tidy(title.text()) if title else "",
        do_not_sell_link=walker.do_not_sell_link,
        mail_links=mail_links(tree),
        scripted=scripted,
        partial=unloaded_part(tree, blocks),
        has_placeholder=is_short and has_placeholder(tree),
    )


def markdown_as_html(text: str) -> str:
    import cmarkgfm

    # "Unsafe" keeps embedded HTML, which is only parsed here, never shown.
    options = cmarkgfm.Options.CMARK_OPT_UNSAFE | cmarkgfm.Options.CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE
    text = text.replace("\xa0", " ").replace("\0", "")
    return str(cmarkgfm.markdown_to_html_with_extensions(text, options, ["table", "strikethrough"]))


def _walk(markup: str, frames: Mapping[str, str]) -> tuple[LexborHTMLParser, Walker]:
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    repair(tree, markup, frames)
    walker = Walker()
    if tree.body:
        walker.walk(tree.body)
    return tree, walker


def _read_fragment(text: str) -> list[Block]:
    """Read a string from a page's data, which may be HTML, Markdown or plain text."""
    if "&lt;/" in text and "</" not in text:
        text = LexborHTMLParser(text).text()
    _, walker = _walk(text if "</" in text else markdown_as_html(text), {})
    return without_regions(walker.blocks, walker.regions)


def _own_url(tree: LexborHTMLParser, markup: str) -> str | None:
    if saved := _SAVED_FROM.search(markup[:1000]):
        return saved[1]
    for selector, attribute in (('link[rel="canonical"]', "href"), ('meta[property="og:url"]', "content")):
        node = tree.css_first(selector)
        if node and (url := (node.attributes.get(attribute) or "").strip()).startswith(("http://", "https://")):
            return url
    return None
