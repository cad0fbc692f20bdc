import io
import textwrap

import docx
import pytest
from fpdf import FPDF
from hypothesis import given, settings
from hypothesis import strategies as st

import smallprint
from smallprint.conf.errors import EngineError
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.identity import PARSERS, require_parsers
from smallprint.udfs.text.blocks import Block, tidy
from smallprint.udfs.text.segment import LONGEST_SEGMENT, segment, sentences
from tests.policies import BODY, COLLECT, DELETE, SECTIONS, TEXT, cleaned, texts


class PdfWithRunningLines(FPDF):
    def header(self):
        self.cell(text="Marmalade Legal Department", new_x="LMARGIN", new_y="NEXT")

    def footer(self):
        self.set_y(-15)
        self.cell(text=f"Page {self.page_no()} of 4")


def as_pdf():
    pdf = PdfWithRunningLines()
    pdf.core_fonts_encoding = "cp1252"
    pdf.set_font("Helvetica", size=14)
    for heading, paragraphs in SECTIONS:
        pdf.add_page()
        for text in (heading, *paragraphs):
            pdf.multi_cell(0, 8, text, align="L", new_x="LMARGIN", new_y="NEXT")
    return bytes(pdf.output())


def as_docx():
    document = docx.Document()
    for heading, paragraphs in SECTIONS:
        document.add_heading(heading, 2)
        for text in paragraphs:
            document.add_paragraph(text)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


WRAPPED = "\n\n".join(textwrap.fill(paragraph, 60) for paragraph in TEXT.split("\n\n"))
MARKDOWN = "\n\n".join(f"## {heading}\n\n" + "\n\n".join(paragraphs) for heading, paragraphs in SECTIONS)
FORMS = {
    "p.pdf": as_pdf(),
    "p.docx": as_docx(),
    "p.md": MARKDOWN.encode(),
    "p.txt": TEXT.encode(),
    "wrapped.txt": WRAPPED.encode(),
    "wrapped-tight.txt": WRAPPED.replace("\n\n", "\n").encode(),
    "html-in.txt": BODY.encode(),
    "pdf-in.html": as_pdf(),
    "markdown-in.txt": MARKDOWN.encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_sentences(name):
    assert texts(FORMS[name], name) == texts(BODY)


def test_every_form_gives_the_same_findings(tmp_path):
    for name, content in {**FORMS, "p.html": BODY.encode()}.items():
        (tmp_path / name).write_bytes(content)
    verdicts = {tuple(f["verdict"] for f in result["findings"]) for result in smallprint.check(tmp_path)}
    assert len(verdicts) == 1
    assert verdicts.pop()[4] == "found"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"])
def test_encodings_and_line_ends(encoding, line_end):
    saved = TEXT.replace("\n", line_end).encode(encoding)
    assert cleaned(saved, "p.txt").text_id == cleaned(TEXT, "p.txt").text_id


def test_a_declared_charset_is_used_only_where_the_bytes_are_not_utf8():
    page = '<meta charset="windows-1251"><p>Привет, мир</p>'
    assert texts(page.encode("cp1251")) == texts(page.encode()) == ["Привет, мир"]


def test_url_on_the_first_line():
    document = cleaned(f"https://www.marmalade.example/privacy\r\n{TEXT}", "p.txt")
    assert document.url == "https://www.marmalade.example/privacy"
    assert document.text_id == cleaned(TEXT, "p.txt").text_id


def test_unwrapped_list_lines_stay_apart():
    lines = ["We collect:", "your name", "your address", COLLECT.split(". ")[0] + ".", DELETE]
    assert texts("\n".join(lines), "p.txt") == lines


def blank_pdf():
    pdf = FPDF()
    pdf.add_page()
    return bytes(pdf.output())


@pytest.mark.parametrize(
    ("content", "status", "reason"),
    [
        (b"", "empty", "no text"),
        (b"<html><body><div id=app></div><script>go()</script>", "empty", "scripts"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x02", "unreadable", "binary"),
        (as_pdf()[:300], "unreadable", "damaged"),
        (blank_pdf(), "unreadable", "OCR"),
        (b"{\\rtf1 We collect", "unreadable", "RTF"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_says_why(content, status, reason):
    document = cleaned(content)
    assert document.status == status
    assert reason in document.reason


def test_sentences_survive_abbreviations_and_numbering():
    parts = ["1. Write to Acme Inc. Legal in the U.S. Virgin Islands, e.g. By post.", "Is that all?", "“Yes.”"]
    assert list(sentences(" ".join(parts))) == parts


@given(st.lists(st.text("aB1 .;?”\n\u00a0", max_size=80).map(lambda text: tidy(text * 30)).filter(bool), max_size=6))
def test_segments_hold_all_the_text_in_order(paragraphs):
    segments = segment([Block(text) for text in paragraphs])
    assert "".join(s.text for s in segments).replace(" ", "") == "".join(paragraphs).replace(" ", "")
    assert all(0 < len(s.text) <= LONGEST_SEGMENT for s in segments)


TAGS = "div p ul li section article form details summary h2 b span pre blockquote dl dd".split()


@given(st.lists(st.sampled_from([f"<{t}>" for t in TAGS] + [f"</{t}>" for t in TAGS] + ["<br>", None]), max_size=60))
def test_no_soup_of_tags_loses_or_reorders_words(parts):
    page = "<html><body>" + "".join(part or f" w{at} " for at, part in enumerate(parts))
    assert " ".join(texts(page)).split() == [f"w{at}" for at, part in enumerate(parts) if not part]


@settings(deadline=None)
@given(st.text(), st.sampled_from(["p.txt", "p.md", "p.html"]))
def test_any_text_is_cleaned_without_a_fault(text, name):
    document = cleaned(f"{TEXT}\n\n{text}", name)
    assert document.status != "unreadable" or "binary" in document.reason


@pytest.mark.parametrize("charset", ["iso-8859-7", "cp1251", "shift_jis"])
def test_the_charset_of_an_http_header_counts(charset):
    text = {"iso-8859-7": "Πολιτική απορρήτου", "cp1251": "Привет, мир", "shift_jis": "個人情報の取り扱い"}[charset]
    assert decode(text.encode(charset), charset) == decode(text.encode(), charset) == text


def test_a_worker_with_other_parsers_says_what_to_install():
    require_parsers(PARSERS)
    with pytest.raises(EngineError, match=r"pip install selectolax==0\.1$"):
        require_parsers((*PARSERS, "selectolax==0.1"))


def test_a_file_that_starts_with_nul_bytes():
    assert cleaned(bytes(60) + TEXT.encode("cp1252"), "p.txt").text_id == cleaned(TEXT, "p.txt").text_id
