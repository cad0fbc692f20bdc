"""Visits a parsed page and gathers its blocks, and the regions that they lie in."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from smallprint.udfs.clean.extract.boilerplate import (
    BESIDE,
    PageRegion,
    is_do_not_sell_link,
    is_only_labels,
    is_statement,
    region_kind,
)
from smallprint.udfs.clean.extract.plain import read_plain, rejoin
from smallprint.udfs.clean.extract.tables import HtmlTable
from smallprint.udfs.text.blocks import Block, tidy

_NO_TEXT = frozenset(
    "script style svg select datalist iframe canvas video audio title noembed noframes -comment".split()
)
_BLOCKS = frozenset(
    "address article aside blockquote body caption center col colgroup dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main "
    "marquee menu nav noscript object ol option p plaintext pre search section summary table tbody td template "
    "textarea tfoot th thead tr ul xmp".split()
)
"""As in a browser, any other tag is inline. Word and policy generators put tags of their own inside words."""
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_OPENS_SECTION = frozenset(("summary", "legend", "caption", "dt"))
_CONTENT = frozenset(("main", "article", "section", "details", "blockquote"))
_LONGEST_HEADING = 200
_LINK, _BOLD, _ITEM, _IN_CONTENT = 1, 2, 4, 8
_BLOCK_STATES = {"li": _ITEM, **dict.fromkeys(_OPENS_SECTION, _BOLD), **dict.fromkeys(_CONTENT, _IN_CONTENT)}
_SPECIAL = frozenset(("table", "tr", "td", "th", *_HEADINGS))
_Close = Callable[[], object]


def _is_custom_block(node: LexborNode, tag: str) -> bool:
    """Return whether an unknown tag is a block: a mistyped `<br">`, or a web component outside a line of text."""
    if "-" not in tag:
        return not tag.replace(":", "").isalnum()
    return not any(side and side.tag == "-text" and not side.is_empty_text_node for side in (node.prev, node.next))


class Walker:
    """Visits the tree in reading order with a stack of its own, so depth costs no recursion."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.regions: list[PageRegion] = []
        self.do_not_sell_link = False
        self._region: PageRegion | None = None
        self._tables: list[HtmlTable] = []
        self._levels: list[int] = []
        self._parts: list[str] = []
        self._lengths = [0, 0, 0, 0]
        """Of the waiting text, by whether it is in a link and in bold."""

    def walk(self, root: LexborNode) -> None:
        """Gather the blocks under `root`. This loop is most of a page's cost, so its common cases make no calls."""
        parts, lengths = self._parts, self._lengths
        # For each open element: where to go on, the state outside it, and how to close it.
        stack: list[tuple[LexborNode | None, int, bool, tuple[_Close, ...]]] = []
        node, state = root.first_child, 0
        while node is not None or stack:
            if node is None:
                node, outside, is_block, closers = stack.pop()
                if is_block and parts:
                    self._flush(state)
                for close in closers:
                    close()
                state = outside
                continue
            tag = node.tag or ""
            if tag == "-text":
                text = node.text_content or ""
                if length := len(text.strip()):
                    lengths[state & (_LINK | _BOLD)] += length
                if length or parts:
                    parts.append(text)
            elif tag == "br":
                parts.append("\0")  # The parser never passes a NUL on, so it can mark the break.
            elif tag not in _NO_TEXT:
                child, is_block, inside, closers = node.first_child, False, state, ()
                if tag in _BLOCKS or (not tag.isalpha() and _is_custom_block(node, tag)):
                    if parts:
                        self._flush(state)
                    if child is not None or tag in _SPECIAL or tag == "template":
                        child, closers = self._open_block(node, tag, child, state)
                    is_block, inside = True, state | _BLOCK_STATES.get(tag, 0)
                elif tag == "a":
                    self._note_control(node)
                    inside |= _LINK if "href" in node.attrs else 0
                elif tag in ("b", "strong"):
                    inside |= _BOLD
                elif tag == "button":
                    self._note_control(node)
                    parts.append(" ")
                    inside, closers = state | _BOLD, (lambda: parts.append(" "),)
                if child is not None or closers:
                    stack.append((node.next, state, is_block, closers))
                    node, state = child, inside
                    continue
            node = node.next
        self._flush(state)

    def _open_block(
        self, node: LexborNode, tag: str, child: LexborNode | None, state: int
    ) -> tuple[LexborNode | None, tuple[_Close, ...]]:
        """The first node to visit in the element, and what closes it."""
        if tag in ("pre", "textarea"):
            for block in read_plain(node.text()):
                self._add(block)
            return None, ()
        if tag == "template":
            # Tabs and web components keep their text here; templates with blanks to fill are no text.
            fragments = node.template_fragments()
            return fragments[0].first_child if fragments and "{{" not in fragments[0].text() else None, ()
        attributes = node.attributes
        closers = self._open_special(tag, attributes) if tag in _SPECIAL else ()
        kind = region_kind(tag, attributes)
        if kind in ("menu", "footer") and is_only_labels(labels := node.text(separator="\0", strip=True).split("\0")):
            self.do_not_sell_link |= any(map(is_do_not_sell_link, labels))
            return None, closers
        if kind and (kind not in BESIDE or not self._region or self._region.kind in BESIDE):
            self._region = PageRegion(kind, bool(state & _IN_CONTENT), self._region)
            self.regions.append(self._region)
            closers += (self._close_region,)
        return child, closers

    def _open_special(self, tag: str, attributes: dict[str, str | None]) -> tuple[_Close, ...]:
        if tag in _HEADINGS:
            self._levels.append(_HEADINGS[tag])
            return (self._levels.pop,)
        if tag == "table":
            self._tables.append(HtmlTable())
            return (lambda: self._tables.pop().finish(),)
        if self._tables and tag == "tr":
            self._tables[-1].start_row()
        elif self._tables:
            colspan, rowspan = attributes.get("colspan"), attributes.get("rowspan")
            self._tables[-1].start_cell(is_header=tag == "th", colspan=colspan, rowspan=rowspan)
        return ()

    def _note_control(self, node: LexborNode) -> None:
        label = " ".join(node.text()[:400].split())
        self.do_not_sell_link |= is_do_not_sell_link(label)
        if self._region and self._region.kind == "dialog":
            self._region.add_control(label)

    def _close_region(self) -> None:
        assert self._region
        self._region.close()
        self._region = self._region.outer

    def _flush(self, state: int) -> None:
        """Turn the text gathered so far into blocks."""
        plain, link, bold, both = self._lengths
        if length := plain + link + bold + both:
            text = "".join(self._parts)
            is_bold, linked = bold + both >= 0.9 * length, link + both >= 0.8 * length
            for line in rejoin([tidy(line) for line in text.split("\0")]) if "\0" in text else (tidy(text),):
                if self._levels and 0 < len(line) <= _LONGEST_HEADING:
                    self._add(Block(line, "heading", self._levels[-1], False, linked))
                elif line:
                    kind = "item" if state & _ITEM else "paragraph"
                    self._add(Block(line, kind, 0, is_bold, linked and not is_statement(line)))
            self._lengths[:] = 0, 0, 0, 0
        self._parts.clear()

    def _add(self, block: Block) -> None:
        self.blocks.append(block)
        if self._region:
            self._region.add(block)
        if self._tables:
            self._tables[-1].add(block)
