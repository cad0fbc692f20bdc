"""Small tables that people keep by hand, in CSV or xlsx: aliases, coverage lists, decisions and lists of sites."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from smallprint.conf.errors import InputError
from smallprint.conf.region import load_regions
from smallprint.conf.settings import Limits
from smallprint.jobs.runtime.progress import say
from smallprint.lake.storage import S3, open_input, reaching
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.records.rows import DELIMITERS, NoTextColumn, csv_rows, xlsx_rows
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.clean.sites import site_key, site_of
from smallprint.udfs.text.blocks import tidy

Sheet = list[tuple[str, dict[str, str]]]
"""Where each row lies, and its cells by column."""
SITE_COLUMNS = ("site", "sites", "domain", "domains", "url", "urls", "website", "websites", "homepage", "host")
_NAME_COLUMNS = ("name", "business", "company", "alias", "canonical")
_DOMAIN = re.compile(r"https?://\S+|[\w.-]+\.[a-z]{2,}")
# `export` puts an apostrophe before text that a spreadsheet would run.
_GUARDED = re.compile(r"^'(?= *[=+\-@])")


def column_key(name: object) -> str:
    return re.sub(r"\W+", "_", str(name).strip().lower()).strip("_")


def read_sheet(path: str | Path, required: Sequence[str]) -> Sheet:
    """Columns are named in lower case."""
    rows = _with_header(path, lambda cells: set(required) <= set(map(column_key, cells)))
    if rows is None:
        raise InputError(f"{path} needs a header row with the columns {', '.join(required)}.")
    return [
        (place, {column_key(name): cell for name, cell in (dict.fromkeys(required, "") | row).items()})
        for place, row in rows
    ]


def read_site_list(path: str | Path) -> list[tuple[str, dict[str, str]]]:
    """Each site, with the other cells of its row. Without a header, sites stand in the first column."""
    for names in (SITE_COLUMNS, _NAME_COLUMNS):
        if (rows := _with_header(path, partial(_names_any, names))) is not None:
            return [(_pop_first(row, names), row) for _, row in rows]
    return [(cells[0], {f"column_{at}": cell for at, cell in enumerate(cells[1:], 2)}) for cells in _bare_rows(path)]


def _names_any(names: Sequence[str], cells: Sequence[object]) -> bool:
    return any(column_key(cell) in names for cell in cells)


def _pop_first(row: dict[str, str], names: Sequence[str]) -> str:
    filled = {column_key(name): name for name, cell in row.items() if cell}
    return next((row.pop(filled[name]) for name in names if name in filled), "")


def read_coverage(path: str | Path) -> frozenset[str]:
    """A URL covers its domain."""
    if not (keys := frozenset(key for site, _ in read_site_list(path) for key in _keys_of(site))):
        raise InputError(f"{path} lists no site.")
    return keys


def _keys_of(name: str) -> list[str]:
    return [site_key(each) for each in (name, "/" in name and site_of(name)) if each]


def read_regions(path: str | Path) -> dict[str, tuple[str, ...]]:
    """Map sites' keys to their areas. Each row has a site and a region's id or name, and a site may have several."""
    areas: dict[str, set[str]] = defaultdict(set)
    for site, others in read_site_list(path):
        cells = {column_key(name): cell for name, cell in others.items()}
        named = cells.get("region", next(iter(cells.values()), "")).casefold()
        fitting = (each for each in load_regions().values() if re.fullmatch("|".join((each.id, *each.names)), named))
        if not site or not (region := next(fitting, None)):
            raise InputError(
                f"In {path}, the row {site!r}, {named!r} needs a site and a region, such as us, europe or elsewhere."
            )
        for key in _keys_of(site):
            areas[key].add(region.within or region.id)
    if not areas:
        raise InputError(f"{path} lists no site.")
    return {key: tuple(sorted(each)) for key, each in sorted(areas.items())}


def read_aliases(path: str | Path) -> dict[str, str]:
    """Each row has a name, and then the name that it should go by. The columns may be called `alias` and `site`."""
    rows = _with_header(path, lambda cells: len({*SITE_COLUMNS, *_NAME_COLUMNS} & set(map(column_key, cells))) > 1)
    pairs = list(_bare_rows(path)) if rows is None else [_alias_first(row) for _, row in rows]
    aliases: dict[str, str] = {}
    for cells in pairs:
        if len(cells) < 2 or not all(cells[:2]):
            raise InputError(f"In {path}, the row {', '.join(cells)!r} needs two names: an alias, and its site.")
        if site_key(aliases.setdefault(site_key(cells[0]), cells[1])) != site_key(cells[1]):
            raise InputError(f"In {path}, {cells[0]} is an alias of both {aliases[site_key(cells[0])]} and {cells[1]}.")
    if not aliases:
        raise InputError(f"{path} lists no alias.")
    resolved = {}
    for key in aliases:
        chain = [aliases[key]]
        while (following := aliases.get(site_key(chain[-1]))) and following not in chain:
            chain.append(following)
        # Names that point at each other all go by the first of them.
        resolved[key] = min(chain[chain.index(following) :]) if following else chain[-1]
    return {site_key(name): name for name in resolved.values()} | resolved


def _alias_first(row: dict[str, str]) -> list[str]:
    known = [name for name in row if column_key(name) in (*SITE_COLUMNS, *_NAME_COLUMNS)]
    return [
        row[name]
        for name in sorted(known, key=lambda name: (column_key(name) == "canonical") - (column_key(name) == "alias"))
    ]


def _content(path: str | Path) -> bytes:
    if not str(path).startswith(S3) and not Path(path).is_file():
        raise InputError(f"{path} {'is no file' if Path(path).exists() else 'does not exist'}.")
    with reaching(str(path)), open_input(str(path)) as file:
        return file.read()


def _with_header(path: str | Path, is_header: Callable[[Sequence[object]], bool]) -> Sheet | None:
    content, rows = _content(path), []
    reader = xlsx_rows if content.startswith(b"PK\x03\x04") else csv_rows
    seen, passed_over = [], []

    def noting(cells: Sequence[object]) -> bool:
        # "a.example, website" is a row of a list that has no header.
        seen.append(is_header(cells) and not any(_DOMAIN.fullmatch(_text(cell)) for cell in cells))
        return seen[-1]

    try:
        for place, row in reader(io.BytesIO(content), noting, Limits()):
            if isinstance(row, NoTextColumn):
                passed_over.append(place)
                continue
            if isinstance(row, Refusal):
                raise InputError(f"In {path}, {place} {row.reason}.")
            if any(str(cell or "").strip("` ") for cell in row.values()):  # not a Markdown fence
                rows.append((place, {name: _text(cell) for name, cell in row.items()}))
    except NoTextColumn:
        return None
    except (Refusal, zipfile.BadZipFile, KeyError, OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} as text, CSV or xlsx: {getattr(error, 'reason', error)}.") from None
    if not any(seen):
        return None
    for place in passed_over:
        say(f"In {path}, {place} lacks the columns that are needed, and was not read.")
    return rows


def _bare_rows(path: str | Path) -> Iterator[list[str]]:
    """Blank lines, and those that start with #, are passed over."""
    content = _content(path)
    if content.startswith(b"PK\x03\x04"):
        import openpyxl

        first, *others = openpyxl.load_workbook(io.BytesIO(content), data_only=True).worksheets
        rows = list(first.values)
        for sheet in (sheet for sheet in others if any(map(any, sheet.values))):
            say(f"{path} has no header, so only its first sheet was read, and not {sheet.title}.")
    else:
        lines = [
            line for line in decode(content).replace("\x1a", "").splitlines() if not re.match(r"\s*#|sep=.$", line)
        ]
        delimiter = max(DELIMITERS, key=lambda each: sum(each in line for line in lines))
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    for cells in ([_text(cell) for cell in row] for row in rows):
        while cells and not cells[0]:
            del cells[0]
        if cells and not cells[0].startswith(("#", "```")):
            yield cells


def _text(cell: object) -> str:
    return _GUARDED.sub("", "\n".join(map(tidy, str("" if cell is None else cell).strip().splitlines())))
