"""Picks the reader for a document by its content; the name only breaks ties."""

import io
import re
import zipfile

from smallprint.conf.settings import MEGABYTE, Limits
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.extract import archive_notes, exported, saved_pages
from smallprint.udfs.clean.extract.dialogs import mark_dialogs
from smallprint.udfs.clean.extract.edges import without_trailing_links
from smallprint.udfs.clean.extract.html import markdown_as_html, read_html
from smallprint.udfs.clean.extract.plain import read_plain
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.blocks import Page
from smallprint.udfs.text.patterns import may_match

_URL_LINE = re.compile(r"\s*(https?://[^\s<>]+)[ \t]*(?:\n|$)")
_WHOLE_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,500}?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_BLOCK_TAG = re.compile(
    r"</?(?:p|div|li|ul|ol|h[1-6]|br|table|td|section|article|span|script)(?:\s[^<>]{0,300})?/?>", re.I
)
_MARKDOWN = re.compile(r"\n#{1,6} \w|\]\((?:https?:|mailto:|#|/)|\*\*\w[^*\n]{0,100}\*\*|\| ?:?---|~~\w[^~\n]*~~")
_MARKDOWN_SIGNS = r"\n#|\]\(|\*\*|---|~~"
_OFFICE_XML = re.compile(r"<(?:office:document|w:wordDocument|pkg:package|w:document)\b")
_SNIFFED = 20_000


def read_page(content: bytes, *, name: str, charset: str | None, limits: Limits) -> tuple[str, Page]:
    """Return a document's format and its text."""
    if b"%PDF-" in content[:200]:
        from smallprint.udfs.clean.extract.pdf import read_pdf

        kind, page = "pdf", read_pdf(content)
    elif content.startswith(b"PK\x03\x04"):
        kind, page = "docx", _read_docx(content, limits)
    elif content.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise Refusal("unreadable", "an RTF, old or encrypted Office file; save it as DOCX, xlsx or PDF")
    elif content.startswith(b"bplist00"):
        kind, page = "webarchive", saved_pages.read_web_archive(content)
    elif saved_pages.is_mime(content):
        kind, page = saved_pages.read_mime(content)
    else:
        kind, page = _read_text(decode(content, charset), name.lower())
    archive_notes.drop_wayback_line(page)
    mark_dialogs(page.blocks)
    page.blocks, had_link = without_trailing_links(page.blocks)
    page.do_not_sell_link |= had_link
    return kind, page


def _read_text(text: str, name: str) -> tuple[str, Page]:
    exported.refuse_code(text, name)
    text = exported.ungarbled(exported.with_line_breaks(text))
    if note := archive_notes.princeton_note(text):
        text, name = text[note.end() :], "page.html" if "<!--" in note[0] else "page.md"
    if first_line := _URL_LINE.match(text):
        text = text[first_line.end() :]
    if text.startswith("<?xml") and _OFFICE_XML.search(text, 0, 2000):
        raise Refusal("unreadable", "a word processor's XML; save it as DOCX or PDF")
    kind = _markup_of(text, name)
    if kind == "text":
        is_escaped_page = text.count("&lt;/") > 2
        text = exported.without_entities(text)
        kind = _markup_of(text, name) if is_escaped_page else kind
    if kind == "html":
        page = read_html(text)
        if _is_cut_off(text):
            page.partial = "the file ends in the middle of the page; save it again"
    elif kind == "markdown":
        page = read_html(markdown_as_html(text))
    else:
        page = Page(read_plain(text))
        if exported.is_glued(text):
            page.partial = "its paragraphs run together with no space; export it again with a line break between blocks"
    if first_line:
        page.url = first_line[1]
    if note:
        archive_notes.apply_note(note, page)
    return kind, page


def _markup_of(text: str, name: str) -> str:
    if _WHOLE_PAGE.match(text):
        return "html"
    head = "\n" + text[:_SNIFFED]
    tags = len(_BLOCK_TAG.findall(head))
    marks = len(_MARKDOWN.findall(head)) if may_match(_MARKDOWN_SIGNS, head) else 0
    if name.endswith((".md", ".markdown")) and (marks or tags < 2):
        return "markdown"
    if tags >= (1 if name.endswith((".html", ".htm")) or head.lstrip().startswith("<") else 2) and tags >= marks:
        return "html"
    return "markdown" if marks >= 2 or head.startswith("\n# ") else "text"


def _is_cut_off(markup: str) -> bool:
    """Whether a whole page stops inside a tag or a sentence. End tags alone may be left out."""
    end = markup[-2000:].rstrip("\0\x1a \t\n")
    if end.endswith((">", ".")) or not _WHOLE_PAGE.match(markup):
        return False
    return not re.search("</(?:body|html)", markup, re.I)


def _read_docx(content: bytes, limits: Limits) -> Page:
    from smallprint.udfs.clean.extract.docx import read_docx

    def read_chunk(chunk: bytes, name: str) -> Page:
        return read_page(chunk, name=name, charset=None, limits=limits)[1]

    with zipfile.ZipFile(io.BytesIO(content)) as package:
        check_unpacked_size(package, limits)
        main_part = word_part(package)
        if not main_part:
            raise Refusal("unreadable", "a zip file that is no Word document; unpack it first")
        return read_docx(package, main_part, read_chunk)


def word_part(package: zipfile.ZipFile) -> str | None:
    """Return the name of a Word document's main part, or None for any other zip file."""
    return next((name for name in package.namelist() if re.fullmatch(r"word/document\d*\.xml", name)), None)


def check_unpacked_size(package: zipfile.ZipFile, limits: Limits) -> None:
    if sum(member.file_size for member in package.infolist()) > limits.unpacked_mb * MEGABYTE:
        raise Refusal("too_large", f"unpacks to more than {limits.unpacked_mb} MB (limits.unpacked_mb)")
