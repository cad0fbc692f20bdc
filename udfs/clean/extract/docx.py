"""A Word document's text. Mammoth reads it, once the parts that it passes over have been moved into its way."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable

import mammoth
from lxml import etree

from smallprint.udfs.clean.extract import margins
from smallprint.udfs.clean.extract.html import read_html
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.blocks import Block, Page, tidy

_CHUNK = "\ue000smallprint-chunk-"
_WRAPPERS = ("fldSimple", "moveTo", "customXml", "dir", "bdo")
_MARGIN_PART = re.compile(r"word/(header|footer)\d*\.xml")
_PARSER = etree.XMLParser(resolve_entities=False)
ReadChunk = Callable[[bytes, str], Page]


def read_docx(package: zipfile.ZipFile, main_part: str, read_chunk: ReadChunk) -> Page:
    """Read a Word document. `read_chunk` reads a file that was merged into it, given its bytes and name."""
    body = etree.fromstring(package.read(main_part), _PARSER)
    word = f"{{{etree.QName(body).namespace}}}"
    _drop_struck_runs(body, word, _struck_styles(package, word))
    _lift_text_boxes(body, word)
    chunks = _mark_chunks(body, word, _targets(package, main_part))
    etree.strip_tags(body, *(word + name for name in _WRAPPERS))
    no_images = mammoth.images.img_element(lambda image: {})
    page = read_html(mammoth.convert_to_html(_with_part(package, main_part, body), convert_image=no_images).value)
    blocks = _dated_margins(package, word)
    for block in page.blocks:
        if block.text not in chunks:
            blocks.append(block)
            continue
        name = chunks[block.text]
        try:
            merged = read_chunk(package.read(name), name)
            blocks += merged.blocks
            page.partial = page.partial or merged.partial
        except (Refusal, KeyError):
            page.partial = f"the merged file {name} could not be read; open the document in Word and save it again"
    page.blocks = blocks
    return page


def _is_struck(properties: etree._Element, word: str) -> bool:
    """Return whether a run or style is struck through, or is hidden text, which Word neither shows nor prints."""
    marks = (properties.find(f"{word}rPr/{word}{name}") for name in ("strike", "dstrike", "vanish"))
    return any(mark is not None and mark.get(f"{word}val") not in ("0", "false", "off") for mark in marks)


def _struck_styles(package: zipfile.ZipFile, word: str) -> set[str | None]:
    if "word/styles.xml" not in package.namelist():
        return set()
    styles = etree.fromstring(package.read("word/styles.xml"), _PARSER).iter(f"{word}style")
    return {style.get(f"{word}styleId") for style in styles if _is_struck(style, word)}


def _drop_struck_runs(body: etree._Element, word: str, styles: set[str | None]) -> None:
    for run in list(body.iter(f"{word}r")):
        named = (run.find(f"{word}rPr/{word}rStyle"), run.getparent().find(f"{word}pPr/{word}pStyle"))
        if _is_struck(run, word) or any(name is not None and name.get(f"{word}val") in styles for name in named):
            for text in run.iter(f"{word}t"):
                text.text = ""


def _lift_text_boxes(body: etree._Element, word: str) -> None:
    """Puts the paragraphs of each box after the one that holds it. Word saves a box twice, once as a fallback."""
    for fallback in list(body.iter("{*}Fallback")):
        if fallback.getparent().find(f"{{*}}Choice//{word}txbxContent") is not None:
            fallback.clear()
    for box in reversed(list(body.iter(f"{word}txbxContent"))):
        holder = next(box.iterancestors(f"{word}p"), None)
        if holder is not None:
            for paragraph in reversed(list(box)):
                holder.addnext(paragraph)


def _targets(package: zipfile.ZipFile, part: str) -> dict[str, str]:
    """Map the id of each of a part's relationships to the file that it names."""
    folder, name = posixpath.split(part)
    listed = f"{folder}/_rels/{name}.rels"
    relations = etree.fromstring(package.read(listed), _PARSER) if listed in package.namelist() else ()
    return {
        each.get("Id"): posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/")
        for each in relations
    }


def _mark_chunks(body: etree._Element, word: str, targets: dict[str, str]) -> dict[str, str]:
    """Turns each merged file into a paragraph that stands for it. Returns the files by those paragraphs' text."""
    chunks = {}
    for number, chunk in enumerate(list(body.iter(f"{word}altChunk"))):
        relation = next(iter(chunk.attrib.values()), "")
        chunks[f"{_CHUNK}{number}."] = targets.get(relation, relation)
        chunk.clear()
        chunk.tag = f"{word}p"
        etree.SubElement(etree.SubElement(chunk, f"{word}r"), f"{word}t").text = f"{_CHUNK}{number}."
    return chunks


def _with_part(package: zipfile.ZipFile, name: str, root: etree._Element) -> io.BytesIO:
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as copy:
        for member in package.namelist():
            if member.endswith((".xml", ".rels")):
                copy.writestr(member, etree.tostring(root) if member == name else package.read(member))
    return saved


def _dated_margins(package: zipfile.ZipFile, word: str) -> list[Block]:
    lines: dict[str, Block] = {}
    for part in filter(None, map(_MARGIN_PART.fullmatch, sorted(package.namelist()))):
        root = etree.fromstring(package.read(part[0]), _PARSER)
        _drop_struck_runs(root, word, set())
        texts = (
            tidy("".join(piece.text or " " for piece in paragraph.iter(f"{word}t", f"{word}tab", f"{word}br")))
            for paragraph in root.iter(f"{word}p")
        )
        for line, _ in margins.dated_lines([Block(text) for text in texts if text]):
            lines[line.text] = margins.in_margin(line, margins.HEADER if part[1] == "header" else margins.FOOTER)
    return list(lines.values())
