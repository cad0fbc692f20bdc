"""Where a PDF page's words stand, so that columns are read in turn and struck-out words are left out."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

_FEWEST_LINES = 5
_NARROWEST_GUTTER = 8
_THICKEST_STROKE = 3
# A word may go on after a hyphen at a line's end, which PDFium gives as U+FFFE.
_WORD = re.compile("[^ \t\r\n\ufffe]*\ufffe|[^ \t\r\n\ufffe]+")
Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""


class TextBox(NamedTuple):
    """A word, or a run of words on one line, with its box on the page."""

    text: str
    left: float
    bottom: float
    right: float
    top: float


def page_lines(page: Any) -> list[str]:
    """Return a page's lines in reading order."""
    layer = page.get_textpage()
    text = layer.get_text_range()
    words = _words(layer, text)
    strokes = _strokes(page)
    live = [word for word in words if not _is_struck(word, strokes)]
    spans = _joined(live)
    ordered = _by_column(spans, page.get_height())
    if ordered is spans and len(live) == len(words):
        return list(re.split("[\r\n]+", text))
    return "\n".join(span.text for span in ordered).replace("\ufffe\n", "\ufffe").split("\n")


def _words(layer: Any, text: str) -> list[TextBox]:
    words = []
    extra = 0  # PDFium counts UTF-16 units.
    for word in _WORD.finditer(text):
        start = word.start() + extra
        extra += sum(letter > "\uffff" for letter in word[0])
        first, last = (raw.FPDFText_GetCharIndexFromTextIndex(layer, at) for at in (start, word.end() + extra - 1))
        if min(first, last) >= 0:
            left, bottom, _, top = layer.get_charbox(first, loose=True)
            words.append(TextBox(word[0], left, bottom, layer.get_charbox(last, loose=True)[2], top))
    return words


def _strokes(page: Any) -> list[Box]:
    """Return the thin level lines of a page, drawn or added by a reviewer."""
    drawn = (path.get_bounds() for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1))
    strokes = [box for box in drawn if box[3] - box[1] <= _THICKEST_STROKE < box[2] - box[0]]
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for line in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                corners = raw.FS_QUADPOINTSF()
                raw.FPDFAnnot_GetAttachmentPoints(note, line, corners)
                strokes.append((corners.x1, corners.y3, corners.x2, corners.y1))
        raw.FPDFPage_CloseAnnot(note)
    return strokes[:2000]


def _is_struck(word: TextBox, strokes: list[Box]) -> bool:
    height, middle = word.top - word.bottom, (word.left + word.right) / 2
    return any(
        left <= middle <= right and 0.33 * height < (bottom + top) / 2 - word.bottom < 0.65 * height
        for left, bottom, right, top in strokes
    )


def _joined(words: list[TextBox]) -> list[TextBox]:
    """Join the words that follow each other closely on one line."""
    spans: list[TextBox] = []
    for word in words:
        last = spans[-1] if spans else None
        height = word.top - word.bottom
        if last and abs(last.bottom - word.bottom) < height / 2 and -height < word.left - last.right < height:
            space = "" if last.text.endswith("\ufffe") else " "
            spans[-1] = last._replace(text=f"{last.text}{space}{word.text}", right=word.right)
        else:
            spans.append(word)
    return spans


def _by_column(spans: list[TextBox], page_height: float) -> list[TextBox]:
    """Reorder columns of prose that were drawn line by line across the page. Otherwise return the same list."""
    gutter = _gutter(spans)
    if gutter is None:
        return spans
    ordered: list[TextBox] = []
    columns: tuple[list[TextBox], list[TextBox]] = ([], [])

    def end_columns() -> None:
        for column in columns:
            ordered.extend(_by_column(list(column), page_height))
            column.clear()

    for span in spans:
        is_running_line = not 0.06 * page_height < span.bottom < 0.94 * page_height
        if is_running_line or span.left < gutter < span.right:
            end_columns()
            ordered.append(span)
        else:
            columns[span.left >= gutter].append(span)
    end_columns()
    return ordered


def _gutter(spans: list[TextBox]) -> float | None:
    """Return the position of the gap between two columns of prose, if there is one."""
    steps_right = [after.left for span, after in pairwise(spans) if _stands_beside(span, after)]
    for start in sorted({round(left) for left in steps_right}):
        gutter = start - _NARROWEST_GUTTER / 2
        crossings = sum(span.right <= gutter <= after.left for span, after in pairwise(spans))
        left, right = [each for each in spans if each.right <= gutter], [each for each in spans if each.left >= gutter]
        # A table is drawn cell by cell, so it crosses over once a row and not once a line.
        if crossings >= max(_FEWEST_LINES, 0.6 * min(len(left), len(right))) and _is_prose(left) and _is_prose(right):
            return gutter
    return None


def _stands_beside(span: TextBox, after: TextBox) -> bool:
    return after.left - span.right >= _NARROWEST_GUTTER and abs(after.bottom - span.bottom) < span.top - span.bottom


def _is_prose(column: list[TextBox]) -> bool:
    running_on = sum(span.text[0].islower() and span.text.count(" ") >= 3 for span in column)
    return running_on >= 0.25 * len(column)
