"""Opens archives, WARCs and tables, known by their content, down to single records."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

from smallprint.conf.settings import MEGABYTE, Reading, is_clutter
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.extract.formats import check_unpacked_size, word_part
from smallprint.udfs.clean.layout import SiteAndDay, infer_layout
from smallprint.udfs.clean.layout_pattern import by_pattern
from smallprint.udfs.clean.records import rows
from smallprint.udfs.clean.records.columns import Columns
from smallprint.udfs.clean.records.record import Record, too_large
from smallprint.udfs.clean.records.sqlite import sqlite_rows
from smallprint.udfs.clean.records.tables import RowReader, table_records
from smallprint.udfs.clean.records.zstandard import zstd
from smallprint.udfs.clean.refusal import Refusal

_HEAD = 4096
_DEEPEST = 5
_LARGEST_DICTIONARY = 16 * MEGABYTE
_ZSTD, _ZSTD_DICTIONARY = b"\x28\xb5\x2f\xfd", b"\x5d\x2a\x4d\x18"


def _open_zstd(file: IO[bytes]) -> Any:
    """Open a Zstandard file. A `.warc.zst` may begin with its dictionary, itself compressed or not."""
    head, dictionary = file.read(8), None
    if head.startswith(_ZSTD_DICTIONARY):
        content = file.read(min(int.from_bytes(head[4:], "little"), _LARGEST_DICTIONARY))
        if content.startswith(_ZSTD):
            content = zstd.open(io.BytesIO(content)).read(_LARGEST_DICTIONARY)
        dictionary = zstd.ZstdDict(content)
    file.seek(0)
    return zstd.open(file, zstd_dict=dictionary)


_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    _ZSTD: _open_zstd,
    _ZSTD_DICTIONARY: _open_zstd,
}
_MAGIC = {
    **dict.fromkeys((b"PK\x03\x04", b"PK\x05\x06"), "zip"),
    **dict.fromkeys((b"WARC/", b"filedesc:"), "warc"),
    **dict.fromkeys((rows.ARROW_FILE, b"\xff\xff\xff\xff"), "arrow"),
    b"PAR1": "parquet",
    b"SQLite format 3\0": "sqlite",
}
_OTHER_PACKAGES = ("mimetype", "[Content_Types].xml", "Index/Document.iwa")
"""One of these is in every OpenDocument, EPUB, Office and iWork file, whose parts are no documents of their own."""
_ROW_READERS: dict[str, RowReader] = {
    "csv": rows.csv_rows,
    "json": rows.json_rows,
    "parquet": rows.parquet_rows,
    "arrow": rows.arrow_rows,
}
_JSON_KEY = re.compile(r'"([^"\n]{1,100})"\s*:')
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')


def unpack(file: IO[bytes], name: str, reading: Reading, depth: int = 0) -> Iterator[Record]:
    """Yield a file's records, at least one. What cannot be read becomes a record with a refusal."""
    count = 0
    try:
        if depth > _DEEPEST:
            raise Refusal("too_large", f"archives nested more than {_DEEPEST} deep")
        for record in _unpack(file, name, reading, depth):
            count += 1
            yield record
    except Exception as error:
        refusal = Refusal.of(error)
        if count:
            refusal.reason = f"the rest, after {count} records: {refusal.reason}"
        yield Record(refusal=refusal)
    else:
        if not count:
            yield Record(refusal=Refusal("empty", "holds no files or rows"))


def _unpack(file: IO[bytes], name: str, reading: Reading, depth: int) -> Iterator[Record]:
    head = file.read(_HEAD)
    kind = _kind(head, name, reading)
    if kind == "document":
        yield _document(head, file, name, reading)
        return
    file.seek(0)
    if kind == "compressed":
        decompress = next(opener for magic, opener in _COMPRESSED.items() if head.startswith(magic))
        yield from unpack(decompress(file), re.sub(r"\.(?:gz|bz2|xz|zst)$", "", name), reading, depth + 1)
    elif kind == "zip":
        yield from _zip(file, name, reading, depth)
    elif kind == "tar":
        yield from _tar(file, reading, depth)
    elif kind == "warc":
        from smallprint.udfs.clean.records.warc import warc_records

        yield from warc_records(file, reading.limits)
    elif kind == "sqlite":
        yield from _sqlite(file, reading)
    else:
        yield from table_records(_ROW_READERS[kind], file, reading)


def _kind(head: bytes, name: str, reading: Reading) -> str:
    if head.startswith(tuple(_COMPRESSED)):
        return "compressed"
    for magic, kind in _MAGIC.items():
        if head.startswith(magic):
            return kind
    if head[257:262] == b"ustar":
        return "tar"
    try:
        text = decode(head).lstrip()
    except Refusal:
        return "document"
    if text.startswith(("<", "%PDF")) or not text:
        return "document"
    columns = Columns(reading.columns)
    # A captured page may open with the data of its scripts.
    is_page = name.lower().endswith((".txt", ".html", ".htm", ".md")) and not columns.is_header(_JSON_KEY.findall(text))
    if (_JSON.match(text) and not is_page) or name.lower().endswith((".jsonl", ".ndjson")):
        return "json"
    if name.lower().endswith((".csv", ".tsv")):
        return "csv"
    top = (line for line in text.splitlines()[:5] if len(line) < 400 and not line.startswith("|"))
    for _, cells in rows.header_splits(top):
        if (
            len(cells) > 1
            and columns.is_header(cells)
            and len({columns.role(cell) for cell in cells} - {None, "html"}) >= 2
        ):
            return "csv"
    return "document"


def _document(head: bytes, file: IO[bytes], name: str, reading: Reading) -> Record:
    parts, size = [head], len(head)
    while size <= reading.limits.file_bytes and (part := file.read(1 << 18)):
        parts.append(part)
        size += len(part)
    if size > reading.limits.file_bytes:
        return Record(refusal=too_large(reading.limits))
    return Record(b"".join(parts), name=name)


def _zip(file: IO[bytes], name: str, reading: Reading, depth: int) -> Iterator[Record]:
    with zipfile.ZipFile(file) as archive:
        names = set(archive.namelist())
        if word_part(archive):
            file.seek(0)
            yield _document(b"", file, name, reading)
        elif "xl/workbook.xml" in names:
            check_unpacked_size(archive, reading.limits)
            yield from table_records(rows.xlsx_rows, file, reading)
        elif names.intersection(_OTHER_PACKAGES):
            raise Refusal("unreadable", "an OpenDocument, EPUB, slide or iWork file; save it as DOCX, xlsx or PDF")
        else:
            # A WACZ lists its pages' text a second time, beside the captures.
            is_wacz = "datapackage.json" in names and any(".warc" in each for each in names)
            named = _layout(archive.namelist(), reading)
            for member in archive.infolist():
                if not member.is_dir() and (not is_wacz or member.filename.startswith("archive/")):
                    yield from _member(member.filename, named, lambda: archive.open(member), reading, depth)  # noqa: B023


def _sqlite(file: IO[bytes], reading: Reading) -> Iterator[Record]:
    """Yield a database's records. SQLite opens only a path, so one that is packed or on S3 is copied first."""
    if isinstance(file, io.BufferedReader) and isinstance(file.raw, io.FileIO):
        yield from table_records(sqlite_rows, file, reading)
        return
    with tempfile.NamedTemporaryFile() as copy:
        _copy(b"", file, copy, reading.limits.unpacked_mb)
        yield from table_records(sqlite_rows, copy, reading)


def _layout(members: list[str], reading: Reading) -> dict[str, SiteAndDay]:
    paths = [_as_path(member) for member in members if not member.endswith("/")]
    paths = [path for path in paths if not any(map(is_clutter, path.split("/")))]
    if reading.layout:
        return dict(zip(paths, by_pattern(paths, reading.layout, reading.date_order), strict=True))
    return dict(zip(paths, infer_layout(paths, reading.date_order), strict=True))


def _as_path(member: str) -> str:
    return member.replace("\\", "/").removeprefix("./")


def _tar_names(file: IO[bytes]) -> list[str]:
    names = []
    # Reading the members reports any damage, after those that lie before it.
    with suppress(Exception), tarfile.open(fileobj=file, mode="r:", errors="replace") as archive:
        for member in archive:
            names += [member.name] * member.isfile()
    file.seek(0)
    return names


def _tar(file: IO[bytes], reading: Reading, depth: int) -> Iterator[Record]:
    named = _layout(_tar_names(file), reading)
    with tarfile.open(fileobj=file, mode="r:", errors="replace") as archive:
        for member in archive:
            if member.isfile():
                yield from _member(member.name, named, lambda: archive.extractfile(member), reading, depth)  # noqa: B023
            elif member.islnk() or member.issym():
                refusal = Refusal("unreadable", f"a link to {member.linkname}, not a file")
                yield Record(path=member.name, refusal=refusal)
        # tarfile takes a file that ends between two members for a whole one.
        if not file.read(1):
            raise Refusal("unreadable", "the archive is cut off")


def _member(
    path: str, named: dict[str, SiteAndDay], open_member: Callable[[], Any], reading: Reading, depth: int
) -> Iterator[Record]:
    """Yield the records of one file in an archive."""
    path = _as_path(path)
    if any(map(is_clutter, path.split("/"))):
        return
    try:
        with open_member() as stream:
            head = stream.read(_HEAD)
            if _kind(head, path, reading) == "document":
                yield replace(_document(head, stream, path, reading), path=path, named=named.get(path, SiteAndDay()))
                return
            with tempfile.TemporaryFile() as copy:
                _copy(head, stream, copy, reading.limits.unpacked_mb)
                for record in unpack(copy, path, reading, depth + 1):
                    inner = record.named if record.named.pattern else named.get(path, SiteAndDay())
                    yield replace(record, path=f"{path}/{record.path}".rstrip("/"), named=inner)
    except Exception as error:
        yield Record(path=path, refusal=Refusal.of(error))


def _copy(head: bytes, stream: IO[bytes], copy: IO[bytes], most_mb: int) -> None:
    """Copy an archive's member to a file, since readers seek, which is slow inside an archive."""
    copy.write(head)
    while part := stream.read(1 << 18):
        copy.write(part)
        if copy.tell() > most_mb * MEGABYTE:
            raise Refusal(
                "too_large", f"unpacks to more than {most_mb} MB (limits.unpacked_mb); give it unpacked, on a disk"
            )
    copy.seek(0)
