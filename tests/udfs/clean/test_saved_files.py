"""Documents and captures as programs really save them. The files in `cases` are fictional."""

import gzip
import io
import plistlib
import zipfile
import zlib
from pathlib import Path

import brotli
import docx
import pytest
from fpdf import FPDF

from smallprint.conf.settings import Limits
from smallprint.udfs.clean.extract.ligatures import with_ligatures
from smallprint.udfs.clean.records.zstandard import zstd
from tests.policies import BODY, COLLECT, CORRECT, DELETE, TEXT, cleaned, records, texts
from tests.udfs.clean.test_records import as_zip

CASES = Path(__file__).parent / "cases"
REQUEST = "Right to delete: you may request the deletion of your personal information, subject to certain exceptions."
DELETION = "You have the right to request deletion of personal information that we collected from you."


def case(name):
    (path,) = CASES.glob(f"{name}*")
    return records(path.read_bytes(), path.name)


def case_text(name):
    (record,) = case(name)
    return texts(record.content, record.name)


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("docx-altchunk", REQUEST),
        ("docx-text-box", DELETE),
        ("docx-field-date", "Last updated: April 18, 2024"),
        ("docx-header-date", "Last updated: March 4, 2024"),
        ("pdf-two-columns", REQUEST),
        ("pdf-unmapped-ligatures", "Effective date: May 6, 2024"),
        ("mhtml", DELETE),
        ("wacz", REQUEST),
        ("warc-brotli", REQUEST),
        ("warc-zstd", DELETION),
        ("warc-chunked-capital", DELETION),
    ],
)
def test_text_is_read_once_wherever_it_lies(name, sentence):
    assert case_text(name).count(sentence) == 1


def test_a_date_in_a_word_footer_says_where_it_stood():
    (record,) = case("docx-footer-date")
    (dated,) = [each for each in cleaned(record.content).segments if "October 17, 2023" in each.text]
    assert dated.context == "Page footer"


def test_struck_runs_in_word():
    assert DELETE not in case_text("struck-docx")
    document = docx.Document()
    paragraph = document.add_paragraph("We ")
    paragraph.add_run("never ").font.double_strike = True
    paragraph.add_run("sell it.").font.strike = False
    document.save(saved := io.BytesIO())
    assert texts(saved.getvalue()) == ["We sell it."]


def test_a_merged_file_that_cannot_be_read_makes_the_document_partial():
    with zipfile.ZipFile(next(CASES.glob("docx-altchunk*"))) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    assert "rights.html" in cleaned(as_zip(parts | {"word/rights.html": rb"{\rtf1 Your rights}"})).partial


def test_a_scanned_page_makes_a_pdf_partial():
    assert "page 2 of 2" in cleaned(case("pdf-scanned")[0].content).partial
    assert cleaned(case("pdf-two-columns")[0].content).partial is None


def new_pdf():
    pdf = FPDF()
    pdf.set_font("Helvetica", size=9)
    pdf.add_page()
    return pdf


def test_struck_words_in_a_pdf_go_and_underlined_ones_stay():
    pdf = new_pdf()
    for style, sentence in (("S", DELETE), ("U", CORRECT)):
        pdf.set_font(style=style)
        pdf.cell(text=sentence, new_x="LMARGIN", new_y="NEXT", h=8)
    assert texts(bytes(pdf.output())) == [CORRECT]


def test_a_table_in_a_pdf_is_not_taken_for_columns():
    pdf = new_pdf()
    with pdf.table(first_row_as_headings=False) as table:
        for _ in range(6):
            table.row([DELETE, CORRECT])
    read = " ".join(texts(bytes(pdf.output())))
    assert read.count(f"{DELETE} {CORRECT}") == 6


def test_ligatures_and_hyphens():
    spoilt = "E\ufffeective \x0crst informaƟon, dis\ufffeclosed to third\ufffeparty \uf0b7 o\ufffdces"
    assert with_ligatures(spoilt, "") == "Effective first information, disclosed to third-party \uf0b7 offices"


def test_a_page_saved_as_one_file_has_its_address_and_day():
    page = cleaned(case("mhtml")[0].content)
    assert (page.url, str(page.saved_on)) == ("https://www.rookmere.example/privacy", "2025-05-20")
    main = {
        "WebResourceData": BODY.encode(),
        "WebResourceURL": "https://a.example/",
        "WebResourceMIMEType": "text/html",
    }
    assert texts(plistlib.dumps({"WebMainResource": main}, fmt=plistlib.FMT_BINARY)) == texts(BODY)


def test_opendocument_is_refused_with_a_cure():
    odt = as_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": f"<p>{COLLECT}</p>"})
    (record,) = records(odt, "policy.odt")
    assert "save it as DOCX" in record.refusal.reason


def test_arc():
    found = case("arc-records")
    assert len({record.url for record in found}) == len(found) == 2
    assert all(record.content.startswith(b"<!DOCTYPE") and str(record.captured_at) == "2025-05-20" for record in found)


@pytest.mark.parametrize("name", ["warc-206", "warc-short-body", "warc-unfinished-chunks"])
def test_a_response_that_is_not_whole_is_refused(name):
    (record,) = case(name)
    assert "cut off" in record.refusal.reason


def warc_of(body, *headers, status="200 OK"):
    response = "\r\n".join([f"HTTP/1.1 {status}", *headers, "", ""]).encode() + body
    return (
        (
            "WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2024-02-13T10:00:00Z\r\nWARC-Target-URI: https://a.example/\r\n"
            f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(response)}\r\n\r\n"
        ).encode()
        + response
        + b"\r\n\r\n"
    )


PAGE = TEXT.encode()
CODINGS = {"GZIP": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}


@pytest.mark.parametrize("coding", CODINGS)
def test_compressed_bodies(coding):
    header, packed = f"Content-Encoding: {coding}", CODINGS[coding](PAGE)
    in_chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    chunked = "Transfer-Encoding: chunked"
    for warc in (warc_of(packed, header), warc_of(in_chunks, header, chunked), warc_of(PAGE, header, chunked)):
        assert records(warc, "a.warc")[0].content == PAGE
    assert "cut off" in records(warc_of(packed[:-30], header), "a.warc")[0].refusal.reason
    huge = warc_of(CODINGS[coding](bytes(3_000_000)), header)
    assert records(huge, "a.warc", limits=Limits(file_mb=1))[0].refusal.status == "too_large"


def test_a_range_that_is_the_whole_page():
    whole = f"Content-Range: bytes 0-{len(PAGE) - 1}/{len(PAGE)}"
    assert records(warc_of(PAGE, whole, status="206 Partial Content"), "a.warc")[0].content == PAGE


def test_a_warc_in_zstandard_with_a_dictionary():
    warc = warc_of(PAGE)
    dictionary = zstd.train_dict([warc_of(PAGE[start:]) for start in range(40)], 2000)
    stored = zstd.compress(dictionary.dict_content)
    head = b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored
    for file in (zstd.compress(warc) * 2, head + zstd.compress(warc, zstd_dict=dictionary) * 2):
        assert [record.content for record in records(file, "a.warc.zst")] == [PAGE, PAGE]
