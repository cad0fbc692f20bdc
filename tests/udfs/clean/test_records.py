import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from smallprint.conf.settings import Limits
from smallprint.udfs.clean.capture_dates import capture_date
from smallprint.udfs.clean.refusal import Refusal
from tests.policies import DELETE, TEXT, records

HEADER = ["id", "site", "date", "text", "sector"]
ROWS = [["1", "a.example", "2024-02-01", TEXT, "food"], ["2", "b.example", "2024-02-13", f'"{DELETE}"; so, ask', "tea"]]
EXPECTED = [(id, site, date.fromisoformat(day), text, {"sector": sector}) for id, site, day, text, sector in ROWS]


def summary(found):
    assert [record.refusal for record in found] == [None] * len(found)
    return [(r.id, r.site, r.captured_at, r.content.decode(), r.columns) for r in found]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(rows):
    book = openpyxl.Workbook()
    book.active.append(["Notes about this file"])
    sheet = book.create_sheet("Policies")
    for row in rows:
        sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def as_parquet():
    pq.write_table(pa.Table.from_pylist([dict(zip(HEADER, row, strict=True)) for row in ROWS]), saved := io.BytesIO())
    return saved.getvalue()


def as_zip(files):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


def as_tar(files):
    with tarfile.open(fileobj=(saved := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return saved.getvalue()


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSONL = "\n".join(map(json.dumps, OBJECTS)).encode()
CSV = as_csv([HEADER, *ROWS])
TABLES = {
    "plain.csv": CSV,
    "semicolons.csv": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode-text.txt": as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "titled.csv": as_csv(
        [["Policies, 2024"], [], [" ID", "Site ", "DATE", "Text", "sector"], ROWS[0], [""] * 5, ROWS[1]]
    ),
    "joined.csv": as_csv([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "day-first.csv": CSV.replace("2024-02-01", "01/02/2024").replace("2024-02-13", "13/02/2024"),
    "month-first.csv": CSV.replace("2024-02-01", "2/1/24").replace("2024-02-13", "2/13/24"),
    "rows.jsonl": JSONL,
    "rows.json": json.dumps(OBJECTS, indent=2),
    "jsonl.txt": b"\xef\xbb\xbf" + JSONL + b"\r\n\r\n",
    "rows.jsonl.gz": gzip.compress(JSONL),
    "rows.jsonl.bz2": bz2.compress(JSONL),
    "rows.csv.xz": lzma.compress(CSV.encode()),
    "rows.parquet": as_parquet(),
    "rows.xlsx": as_xlsx([["Title"], HEADER, *([int(r[0]), r[1], datetime.fromisoformat(r[2]), *r[3:]] for r in ROWS)]),
    "nested.tgz": gzip.compress(as_tar({"inner.zip": as_zip({"rows.csv": CSV, "__MACOSX/._rows.csv": "junk"})})),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(name):
    assert summary(records(TABLES[name], name)) == EXPECTED


def test_other_column_names_are_asked_for_and_then_used():
    table = CSV.replace("text,", "Body,", 1)
    (refused,) = records(table, "t.csv")
    assert "Body" in refused.refusal.reason
    assert "--column text=" in refused.refusal.reason
    assert summary(records(table, "t.csv", columns={"text": "body"})) == EXPECTED
    assert "'when'" in records(CSV, "t.csv", columns={"date": "when"})[0].refusal.reason


def test_an_ambiguous_date_is_not_guessed():
    table = as_csv([["date", "text"], ["01/02/2024", TEXT]])
    assert "--date-order" in records(table, "t.csv")[0].refusal.reason
    assert records(table, "t.csv", date_order="dmy")[0].captured_at == date(2024, 2, 1)


@pytest.mark.parametrize(
    "spelling",
    [
        "2024/2/13",
        "20240213",
        "13.02.2024",
        "Feb 13, 2024",
        "13th February 2024",
        "13-Feb-24",
        "45335",
        "1707825600",
        "2024-02-13T23:30-08:00",
    ],
)
def test_date_spellings(spelling):
    assert capture_date(spelling, None) == date(2024, 2, 13)


@pytest.mark.parametrize("spelling", ["2024", "March 2024", "2024-02-30", "soon"])
def test_what_is_no_day_is_refused(spelling):
    with pytest.raises(Refusal, match="YYYY-MM-DD"):
        capture_date(spelling, None)


def test_a_bad_row_costs_only_itself():
    found = records(b'{"text": "a"}\n{"text": \n[1]\n{"body": "x"}\n{"text": "\\ud83d b"}', "t.jsonl")
    assert [bool(record.refusal) for record in found] == [False, True, True, True, False]
    assert found[1].member == "line 2"
    unquoted, whole = records("id,text\n1,We collect names, and sell them\n2,Fine\n", "t.csv")
    assert "more cells" in unquoted.refusal.reason
    assert whole.content == b"Fine"


def test_text_cut_short_by_a_spreadsheet_is_not_judged():
    assert "cut it short" in records(as_xlsx([["text"], ["x" * 32767]]), "t.xlsx")[0].refusal.reason


def test_limits_refuse_one_member_and_go_on():
    bomb = as_zip({"big.txt": "a " * 1_000_000, "big.csv": "text\n" + "a\n" * 2_000_000, "small.txt": TEXT})
    found = records(bomb, "b.zip", limits=Limits(file_mb=1, unpacked_mb=2))
    assert [(r.path, r.refusal and r.refusal.status) for r in found] == [
        ("big.txt", "too_large"),
        ("big.csv", "too_large"),
        ("small.txt", None),
    ]


def test_endless_nesting_is_refused():
    content = TEXT.encode()
    for _ in range(10):
        content = gzip.compress(content)
    assert "nested" in records(content, "p.gz")[0].refusal.reason


@pytest.mark.parametrize("length", [1024, 1700])
def test_a_cut_off_archive_gives_what_it_holds_and_says_so(length):
    first, *rest = records(as_tar({"a.txt": b"a" * 500, "b.txt": b"b" * 500})[:length], "t.tar")
    assert first.content == b"a" * 500
    assert rest
    assert all(record.refusal.status == "unreadable" for record in rest)


def as_warc(compressed):
    writer = WARCWriter(saved := io.BytesIO(), gzip=compressed)
    writer.write_record(writer.create_warcinfo_record("crawl.warc", {"software": "test"}))
    for status, body in (("404 Not Found", b"Gone"), ("200 OK", gzip.compress(TEXT.encode("cp1252")))):
        headers = [("Content-Type", "text/plain; charset=windows-1252"), ("Content-Encoding", "gzip")]
        record = writer.create_warc_record(
            "https://www.marmalade.example/privacy",
            "response",
            io.BytesIO(body),
            http_headers=StatusAndHeaders(status, headers, "HTTP/1.1"),
            warc_headers_dict={"WARC-Date": "2024-02-13T10:00:00Z"},
        )
        writer.write_record(record)
    return saved.getvalue()


@pytest.mark.parametrize("compressed", [True, False])
def test_warc(compressed):
    failed, page = records(as_warc(compressed), "crawl.warc")
    assert (failed.refusal.status, failed.refusal.reason) == ("not_policy", "the server answered 404 Not Found")
    assert (page.url, page.captured_at) == ("https://www.marmalade.example/privacy", date(2024, 2, 13))
    assert page.content.decode(page.charset) == TEXT


def test_a_cut_off_warc_record_is_not_judged():
    assert records(as_warc(False)[:-50], "crawl.warc")[1].refusal.status == "unreadable"


BODIES = st.lists(st.text('ab é",;\t|\n', min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=5)


@given(BODIES, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_csv_reads_back(bodies, delimiter, encoding):
    table = as_csv([["id", "text"], *enumerate(bodies)], delimiter=delimiter).encode(encoding)
    assert [record.content.decode() for record in records(table, "t.csv")] == bodies


@settings(deadline=None)
@given(st.sampled_from(sorted(TABLES)), st.data())
def test_a_damaged_file_always_gives_a_record(name, data):
    content = TABLES[name] if isinstance(TABLES[name], bytes) else TABLES[name].encode()
    at = data.draw(st.integers(0, len(content)))
    damaged = content[:at] + data.draw(st.binary(max_size=8)) + content[at + data.draw(st.integers(0, 3000)) :]
    assert all(record.refusal is None or record.refusal.reason for record in records(damaged, name))
    assert records(damaged, name)


def test_a_page_that_opens_with_its_scripts_data_is_no_table():
    (page,) = records('[{"menu": "Home"}, {"menu": "Shop"}]\n<p>We collect your name.</p>', "2020-01-01.txt")
    (row,) = records('{"text": "We collect your name."}', "rows.txt")
    assert (page.refusal, page.place, row.place) == (None, "", "line 1")


@pytest.mark.parametrize("cell", ["🔒" + "x" * 32765, "x\r\n" * 1000 + "x" * 29767, "x" * 50_000], ids=len)
def test_cells_cut_as_spreadsheets_count(cell):
    cut, whole = records(as_csv([["text"], [cell], [cell[:-99]]]), "t.csv")
    assert "cut it short" in cut.refusal.reason
    assert whole.refusal is None


def test_columns_as_people_name_them():
    header = ["Company", "Website", "Date Captured", "Policy Text"]
    (record,) = records(as_csv([header, ["Fern Ltd", "www.fern.example", "2024-02-13", TEXT]]), "t.csv")
    assert (record.site, record.url, record.captured_at) == ("Fern Ltd", "www.fern.example", date(2024, 2, 13))
    assert record.columns["Company"] == "Fern Ltd"
    (record,) = records(as_csv([["Company", "site", "text"], ["Fern Ltd", "fern.example", TEXT]]), "t.csv")
    assert (record.site, record.columns) == ("fern.example", {"Company": "Fern Ltd"})


def test_no_column_is_dropped_without_a_word():
    header = ["text", "note", "note", "", "Text"]
    clash, agreed = records(as_csv([header, ["a", "", "", "", "b"], ["a", "x", "y", "z", ""]]), "t.csv")
    assert "'Text' and 'text'" in clash.refusal.reason
    assert (agreed.content, agreed.columns) == (b"a", {"note": "x", "note (2)": "y", "column 4": "z"})


def test_no_sheet_is_dropped_without_a_word():
    book = openpyxl.load_workbook(io.BytesIO(as_xlsx([HEADER, ROWS[0]])))
    sheet = book.create_sheet("2024")
    for row in (["site", "wording"], ["b.example", TEXT]):
        sheet.append(row)
    book.save(saved := io.BytesIO())
    read, unread = records(saved.getvalue(), "t.xlsx")
    assert read.refusal is None
    assert "the sheet '2024' was not read" in unread.refusal.reason


def test_the_rows_that_a_stray_quote_takes_are_named():
    lost, last = records('site,text\nA,"open\nB,b\nC,"c" c\nD,d\n', "t.csv")
    assert "lines 2 to 4 were lost" in lost.refusal.reason
    assert last.site == "D"
