"""The text layer of a PDF, without running headers and page numbers."""

import re
from collections import Counter
from typing import Any

import pypdfium2

from smallprint.udfs.clean.extract.ligatures import UNMAPPED, with_ligatures
from smallprint.udfs.clean.extract.pdf_words import page_lines
from smallprint.udfs.clean.extract.plain import read_plain
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.blocks import Page, tidy
from smallprint.udfs.text.dates import is_dated_line

_EDGE_LINES = 3
_LONGEST_STAMP = 200
# More, on a page with no text, are its letters drawn as outlines.
_MOST_DRAWINGS = 300
_DIGITS = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?\d{1,3}(?: ?(?:of|/) ?\d{1,3})?[-– ]*", re.I)


def read_pdf(content: bytes) -> Page:
    pages, pictures = [], []
    try:
        with pypdfium2.PdfDocument(content) as document:
            drawn = list(map(page_lines, document))
            whole = " ".join(line for lines in drawn for line in lines).lower()
            for number in range(1, len(drawn) + 1):
                lines = [with_ligatures(line, whole) for line in drawn[number - 1]]
                pages.append([line for line in map(tidy, lines) if line])
                if _is_unreadable(lines) or _is_a_picture(document, number, pages[-1]):
                    pictures.append(str(number))
    except pypdfium2.PdfiumError as error:
        raise Refusal("unreadable", f"the PDF is damaged or needs a password: {error}") from None
    if not any(pages):
        raise Refusal("unreadable", "the PDF has no text layer; run OCR on it first")
    read = Page(read_plain("\n".join(_without_running_lines(pages))))
    if pictures:
        named = ", ".join(pictures[:10]) + " and more" * (len(pictures) > 10)
        read.partial = f"there is no readable text layer on page {named} of {len(pages)}; run OCR on the PDF"
    return read


def _is_a_picture(document: Any, number: int, lines: list[str]) -> bool:
    """Return whether a page is a scan, perhaps with a stamped line. A cover with a title and photograph is none."""
    if sum(map(len, lines)) > _LONGEST_STAMP or (number == 1 and len(lines) > 1):
        return False
    page = document[number - 1]
    images = (image.get_bounds() for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    outlines = sum(1 for _ in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH]))
    return bool(area > page.get_width() * page.get_height() / 4) or outlines > _MOST_DRAWINGS


def _is_unreadable(lines: list[str]) -> bool:
    """Return whether a page's font maps many of its glyphs to no letters."""
    text = "".join(lines)
    return len(re.findall(f"[{UNMAPPED}]", text)) > max(20, len(text) / 10)


def _without_running_lines(pages: list[list[str]]) -> list[str]:
    at_edges = Counter(
        shape
        for page in pages
        for shape in {_DIGITS.sub("0", line) for line in page[:_EDGE_LINES] + page[-_EDGE_LINES:]}
    )
    running = {shape for shape, count in at_edges.items() if count >= max(2, len(pages) / 2)}
    body: list[str] = []
    dated: dict[str, str] = {}
    for page in pages:
        # Peel from the outside in, so that a repeated line of the body stays.
        for end in (0, -1):
            for _ in range(_EDGE_LINES):
                if page and ((shape := _DIGITS.sub("0", page[end])) in running or _PAGE_NUMBER.fullmatch(page[end])):
                    line = page.pop(end)
                    if is_dated_line(line):
                        dated.setdefault(shape, line)
        body += page
    # A running header may be the only place that says when the policy was updated.
    return [*(part for line in dated.values() for part in (line, "")), *body]
