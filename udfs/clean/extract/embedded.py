"""Policy text that a page holds as data, for a script to show."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser

from smallprint.udfs.clean.extract.boilerplate import speaks_of_privacy
from smallprint.udfs.text.blocks import Block
from smallprint.udfs.text.dates import is_dated_line
from smallprint.udfs.text.segment import sentences

_DATA_ATTRIBUTES = ("data-page", "data-props", "data-react-props", "data-content", "data-json", "props")
_HOLDERS = ", ".join(("script:not([src])", *(f"[{name}]" for name in _DATA_ATTRIBUTES)))
_TEMPLATES = ("text/template", "text/html", "text/x-template", "text/ng-template", "text/markdown")
_MENTIONS = (re.compile(r"ersonal (?:[Ii]nformation|[Dd]ata)[A-Za-z ,]{0,40}"), re.compile(r" right to [a-z ,]{5,50}"))
_STRING_END = re.compile(r'(?<!\\)"\s*[,}\]]')
_STRING = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"(\s*:)?|\'((?:[^\'\\\n]++|\\.)*+)\'|`((?:[^`\\]++|\\.)*+)`')
_TITLE_KEYS = ("title", "heading", "headline", "header", "label", "question")
_OTHER_KEY = re.compile(r"cookie|consent|banner|cmp|seo|meta|og:|tooltip|error", re.I)
_CONSENT_TOOL = re.compile(r"(?:accept|reject|allow|decline)[ _-]?all|cookie[ _-]?(?:banner|bar|consent|sett)", re.I)
_NOT_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).isalpha())
_BLANK = re.compile(r"\{\w*\}|%[sd]\b|\{\{|<%")
_LONGEST_SHELL = 3000
_DEEPEST = 3
_SHORTEST_PASSAGE = 40
ReadFragment = Callable[[str], list[Block]]


def embedded_blocks(tree: LexborHTMLParser, shown: list[Block], read_fragment: ReadFragment) -> list[Block]:
    """Return the policy text in a page's scripts and data attributes that the page does not show already."""
    holders = tree.css(_HOLDERS)
    if not holders:
        return []
    found: list[Block] = []
    seen = b""
    is_shell = sum(len(block.text) for block in shown if block.is_prose) < _LONGEST_SHELL
    for node in holders:
        is_script = node.tag == "script"
        data = node.text() if is_script else " ".join(node.attributes.get(name) or "" for name in _DATA_ATTRIBUTES)
        mentions = [mention for pattern in _MENTIONS for mention in pattern.finditer(data)]
        if not mentions:
            continue
        seen = seen or _letters(" ".join(block.text for block in shown))
        unseen = sorted(_end_of_unseen(mention, seen) for mention in mentions)
        if not any(unseen) or (len(data) < 20_000 and _CONSENT_TOOL.search(data)):
            continue
        is_text = node.attributes.get("type") in _TEMPLATES if is_script else data.strip()[0] not in "[{"
        if is_text:
            passages = [] if _BLANK.search(data) else [("", data)]
        else:
            parts = [data] if is_shell else _objects_around(filter(None, unseen), data)
            passages = _on_privacy([passage for part in parts for passage in _passages(part, 0)], is_shell)
        new: list[Block] = []
        for title, passage in passages:
            blocks = _unseen(read_fragment(passage), seen)
            if any(len(block.text) >= _SHORTEST_PASSAGE or is_dated_line(block.text) for block in blocks):
                new += [Block(title, "heading", 2)] * bool(title) + blocks
                seen += _letters(" ".join(block.text for block in blocks))
        if sum(speaks_of_privacy(sentence) for block in new for sentence in sentences(block.text)) >= 2:
            found += new
    return found


def _end_of_unseen(mention: re.Match[str], seen: bytes) -> int:
    """Where a mention of privacy ends, or 0 if the page shows the words around it."""
    before = re.split("[^A-Za-z ,]", mention.string[max(mention.start() - 30, 0) : mention.start()])[-1]
    words = before.partition(" ")[2] + mention[0]
    return 0 if _letters(words) in seen else mention.end()


def _objects_around(places: Iterable[int], data: str) -> Iterator[str]:
    """The JSON object that holds each place, up to its string's end. A site's whole data runs to megabytes."""
    end = 0
    for place in places:
        if place > end:
            start = max(data.rfind('{"', end, place), end)
            closing = _STRING_END.search(data, place) if start else None
            end = closing.end() if closing else len(data)
            yield data[start:end]


def _passages(data: str, depth: int) -> Iterator[tuple[str, str]]:
    """The strings of JSON or JavaScript that are prose, each with the title that came just before it."""
    key = title = ""
    for quoted, colon, single, backticked in _STRING.findall(data):
        if colon:
            key = quoted
            continue
        written = quoted or single or backticked
        if len(written) < _SHORTEST_PASSAGE and not (written.count(" ") >= 2 and is_dated_line(written)):
            title = _unescaped(written) if _is_title(key) else title
        elif written.count(" ") >= 2 and not _OTHER_KEY.search(key):
            text = _unescaped(written)
            if '":' in text and ('{"' in text or '["' in text):
                yield from _passages(text, depth + 1) if depth < _DEEPEST else ()
            elif _is_title(key) and len(text) < 100 and not text.endswith("."):
                title = text
            else:
                yield title, text
                title = ""


def _is_title(key: str) -> bool:
    return key == "name" or key.lower().endswith(_TITLE_KEYS)


def _unescaped(written: str) -> str:
    if "\\" not in written:
        return written
    try:
        return _json_string(written)
    except ValueError:  # JavaScript has more escapes.
        with suppress(ValueError):
            return _json_string(re.sub(r'\\(.)|"', _as_json_escape, written.replace("\\x", "\\u00"), flags=re.S))
    return ""


def _json_string(written: str) -> str:
    return str(json.loads(f'"{written}"', strict=False)).encode(errors="replace").decode()


def _as_json_escape(match: re.Match[str]) -> str:
    if match[1] is None:
        return '\\"'
    return match[0] if match[1] in '"\\/bfnrtu' else match[1]


def _on_privacy(passages: list[tuple[str, str]], is_shell: bool) -> list[tuple[str, str]]:
    """Keep the policy's passages. A site's data also holds its terms, other pages and the messages of forms."""
    passages = [(title, text) for title, text in passages if len(text) > 1000 or not _BLANK.search(text)]
    about = [at for at, (_, text) in enumerate(passages) if _is_on_privacy(text)]
    if not about:
        return []
    if not is_shell:
        return [(title, text) for title, text in map(passages.__getitem__, about) if title or "</" in text]
    stretch = passages[max(about[0] - 2, 0) : about[-1] + 3]
    if 3 * sum(len(passages[at][1]) for at in about) < sum(len(text) for _, text in stretch):
        return [passages[at] for at in about]
    return stretch


def _is_on_privacy(text: str) -> bool:
    return speaks_of_privacy(text) and 5 * sum(map(len, filter(speaks_of_privacy, text.split(".")))) >= len(text)


def _unseen(blocks: list[Block], seen: bytes) -> list[Block]:
    """Keep the blocks whose sentences are mostly new. Paragraphs are not compared, as a plain copy merges them."""
    unseen = []
    for block in blocks:
        parts = sentences(block.text)
        new = [part for part in parts if _letters(part)[-60:] not in seen]
        if block.kind != "dialog" and not _BLANK.search(block.text) and 2 * len(new) > len(parts):
            unseen.append(block)
    return unseen


def _letters(text: str) -> bytes:
    return text.lower().encode("ascii", "ignore").translate(None, _NOT_LETTERS)
