"""Which documents give way to those just cleaned. Every capture stays, unless it was reread, corrected or moved."""

import string
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.clean.documents import FAILED
from smallprint.jobs.clean.inputs import is_gone, mark_of, staged_after_change, wholly_staged
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import CLEANED_DOCUMENTS, DOCUMENTS, INPUTS
from smallprint.lake.selecting import having, lacking, rows_having, strings
from smallprint.udfs.clean.sites import site_key


class _Document(NamedTuple):
    doc_id: str
    location: str
    member: str
    sha256: str | None
    id: str | None
    site: str | None
    url: str | None
    captured_at: date | None
    dated_by: str | None
    settings: str
    status: str
    is_row: bool | None = None

    @property
    def container(self) -> str:
        """Its member without a row's number, so the same for all rows of one table."""
        return self.member.rstrip(string.digits)

    @property
    def subject(self) -> str | None:
        """The site, URL or id by which a later row is known to be of the same page."""
        return site_key(self.site) if self.site else self.url or self.id


_COLUMNS = list(_Document._fields[:-1])


@dataclass
class Replaced:
    """The ids of the documents to remove, by the reason."""

    reread: set[str] = field(default_factory=set)
    corrected: set[str] = field(default_factory=set)
    moved: dict[str, str] = field(default_factory=dict)
    """The new doc_id of each."""
    moved_from: set[str] = field(default_factory=set)
    half_read: set[str] = field(default_factory=set)
    """Locations of tables that must be read whole before rows can be said to have left them."""

    @property
    def doc_ids(self) -> set[str]:
        return self.reread | self.corrected | self.moved.keys()


def find_replaced(lake: Lake) -> Replaced:
    replaced = Replaced()
    if not lake.files(DOCUMENTS):
        return replaced
    staged = lake.read(CLEANED_DOCUMENTS, list(_Document._fields))
    old = _old_rows_near(lake, staged)
    new_by_location = _grouped(_documents(staged), "location")
    new_location = {}
    for before, after in _moves(lake, _documents(old), new_by_location):
        replaced.moved[before.doc_id] = after.doc_id
        new_location[before.location] = after.location
    replaced.moved_from = new_location.keys() - new_by_location.keys()
    # A table may be renamed and corrected at once.
    locations = strings([*new_by_location, *filter(is_gone, replaced.moved_from)])
    candidates = rows_having(lake.storage, lake.files(DOCUMENTS), "location", locations, _COLUMNS)
    staged_ids, whole, rewritten = set(staged["doc_id"].to_pylist()), wholly_staged(lake), staged_after_change(lake)
    earlier = [each for rows in candidates for each in _documents(rows)]
    known_ids = {each.doc_id for each in earlier} | set(replaced.moved.values())
    left = (each for each in earlier if each.doc_id not in staged_ids and each.doc_id not in replaced.moved)
    for location, documents in _grouped(left, "location").items():
        new = new_by_location.get(location) or new_by_location[new_location[location]]
        arrived = [each for each in new if each.doc_id not in known_ids]
        replaced.reread.update(_reread(documents, new, arrived, is_same_file=new[0].location not in rewritten))
        unmatched = [each for each in documents if each.doc_id not in replaced.reread]
        replaced.corrected.update(_corrected_pages(unmatched, new))
        _find_corrected_rows(unmatched, new, known_ids, new[0].location in whole, replaced)
    return replaced


def _documents(rows: pa.Table) -> list[_Document]:
    return [_Document(*values) for values in zip(*rows.to_pydict().values(), strict=True)]


def _grouped(documents: Iterable[_Document], by: str) -> dict[str, list[_Document]]:
    grouped = defaultdict(list)
    for document in documents:
        grouped[getattr(document, by)].append(document)
    return dict(grouped)


def _may_be_same_capture(old: _Document, new: _Document) -> bool:
    """With another --date, the same file is next month's capture."""
    return old.dated_by != "option" or old.captured_at == new.captured_at


def _reread(
    old: Sequence[_Document], new: Sequence[_Document], arrived: Sequence[_Document], *, is_same_file: bool
) -> Iterator[str]:
    """Yield the documents that had failed, or that are now read better. `arrived` are those of `new` with new ids."""
    new_at, arrived_at = _grouped(new, "member"), _grouped(arrived, "member")
    for before in sorted(old, key=lambda each: each.captured_at or date.max, reverse=True):
        if before.status in FAILED:
            rivals = new_at.get(before.member, ()) if before.member else new
            if any(_may_be_same_capture(before, after) for after in rivals):
                yield before.doc_id
        # Each takes the place of one capture, the latest. Earlier ones came from what the file held before.
        elif any(_is_better(before, after, is_same_file) for after in arrived_at.get(before.member, ())):
            del arrived_at[before.member]
            yield before.doc_id


def _is_better(old: _Document, new: _Document, is_same_file: bool) -> bool:
    """Return whether `new` is the same record, read with other options or given a date at last."""
    is_same_page = not old.member or (old.id, old.site, old.url) == (new.id, new.site, new.url)
    is_dated_at_last = old.captured_at is None and is_same_page
    # In a table that was saved again, the same text in the same row may be a later capture, or another site's.
    has_other_options = old.settings != new.settings and (is_same_file or not old.member)
    return old.sha256 == new.sha256 and _may_be_same_capture(old, new) and (has_other_options or is_dated_at_last)


def _agree(first: str | None, second: str | None) -> bool:
    return first is None or second is None or first == second


def _corrected_pages(old: Sequence[_Document], new: Sequence[_Document]) -> Iterator[str]:
    """Yield the dated documents, other than rows, whose place now holds another text of their site and day."""
    pages = _grouped((each for each in new if not each.is_row and each.status not in FAILED), "member")
    for before in old:
        if before.captured_at and any(
            before.captured_at == after.captured_at
            and _agree(before.subject, after.subject)
            and (not before.member or _agree(before.url, after.url))
            for after in pages.get(before.member, ())
        ):
            yield before.doc_id


def _find_corrected_rows(
    old: Sequence[_Document], new: Sequence[_Document], known_ids: Collection[str], is_whole: bool, replaced: Replaced
) -> None:
    """A row that has left its table stays in the lake, unless the table now holds its correction."""
    tables = _grouped((row for row in new if row.is_row), "container")
    unread = tuple(each.member for each in new if each.status in FAILED and not each.is_row)
    for container, left in _grouped((row for row in old if row.container in tables), "container").items():
        if not is_whole or container.startswith(unread):
            replaced.half_read.update(each.location for each in left)
        else:
            table = _SavedTable(tables[container], known_ids)
            replaced.corrected.update(row.doc_id for row in left if table.corrects(row))


class _SavedTable:
    """The rows of a table that was saved under the name of one that the lake has read."""

    def __init__(self, rows: Sequence[_Document], known_ids: Collection[str]) -> None:
        self._was_edited = any(row.doc_id in known_ids for row in rows)
        """Whether it still has a row of the earlier table. If not, only the name may be the same."""
        self._subjects = {row.subject for row in rows}
        self._by_capture: dict[object, list[_Document]] = defaultdict(list)
        self._arrived: dict[object, list[_Document]] = defaultdict(list)
        for row in rows:
            if row.status not in FAILED:
                self._by_capture[row.subject or row.member, row.captured_at].append(row)
                if row.doc_id not in known_ids:
                    for key in (("day", row.captured_at), ("subject", row.subject), (row.url, row.captured_at)):
                        self._arrived[row.sha256, *key].append(row)

    def corrects(self, old: _Document) -> bool:
        """Return whether a row here differs from the old one in just one of text, site and date."""
        if old.status in FAILED:  # It holds no text to lose.
            return self._was_edited or old.subject is None or old.subject in self._subjects
        return self._corrects_text(old) or self._corrects_site(old) or self._corrects_date(old)

    def _corrects_text(self, old: _Document) -> bool:
        rows = self._by_capture.get((old.subject or old.member, old.captured_at), ())
        # A site may have several pages on one day, so another URL is another page unless the text is the same.
        is_same_page = any(_agree(old.url, row.url) or old.sha256 == row.sha256 for row in rows)
        return is_same_page and bool(old.subject or self._was_edited)

    def _corrects_site(self, old: _Document) -> bool:
        """Sites share texts, so the same text on the same day is not enough in a table that is otherwise new."""
        if old.url and (old.sha256, old.url, old.captured_at) in self._arrived:
            return True
        return self._was_edited and (old.sha256, "day", old.captured_at) in self._arrived

    def _corrects_date(self, old: _Document) -> bool:
        """A later date may be a later capture of an unchanged page, so it corrects only the lack of one."""
        rows = self._arrived.get((old.sha256, "subject", old.subject), ())
        if old.captured_at is None:
            return bool(rows)
        return self._was_edited and any(row.captured_at and row.captured_at < old.captured_at for row in rows)


def _content_keys(rows: pa.Table, *, dated: bool = True) -> pa.ChunkedArray:
    day = rows["captured_at"].cast(pa.string()) if dated else ""
    return pc.binary_join_element_wise(rows["sha256"], day, " ", null_handling="replace")


def _old_rows_near(lake: Lake, staged: pa.Table) -> pa.Table:
    """Return the stored documents with the bytes of a new one, and with its date or none."""
    wanted = strings(pa.chunked_array([*_content_keys(staged).chunks, *_content_keys(staged, dated=False).chunks]))
    groups = rows_having(lake.storage, lake.files(DOCUMENTS), "sha256", pc.unique(staged["sha256"]), _COLUMNS)
    near = [rows.filter(pc.is_in(_content_keys(rows), wanted)) for rows in groups]
    return lacking(pa.concat_tables(near), "doc_id", staged["doc_id"])


def _moves(
    lake: Lake, old: Sequence[_Document], new: dict[str, list[_Document]]
) -> Iterator[tuple[_Document, _Document]]:
    """Pair each old document with itself at a new path: the same file, or the same name now that the old is gone."""
    if not old:
        return
    locations = strings([*new, *(each.location for each in old)])
    marks: dict[str, list[str]] = defaultdict(list)
    inputs = having(lake.read(INPUTS, ["location", "mark"]).drop_null(), "location", locations)
    for location, mark in zip(*inputs.to_pydict().values(), strict=True):
        marks[location].append(mark)

    def content(each: _Document) -> tuple[object, ...]:
        return each.sha256, each.container, each.id, each.url

    def name(each: _Document) -> tuple[object, ...]:
        return each.site, each.location.rpartition("/")[2]

    arrivals: dict[object, list[_Document]] = defaultdict(list)
    for location, documents in new.items():
        for each in documents:
            for sign in (name(each), *marks[location][-1:]):
                arrivals[content(each), sign].append(each)
    present_mark, has_gone, taken = cache(mark_of), cache(is_gone), set()
    for before in sorted(old, key=lambda each: each.doc_id):
        signs: list[object] = [mark for mark in marks[before.location] if mark != present_mark(before.location)]
        if (content(before), name(before)) in arrivals and has_gone(before.location):
            signs.append(name(before))
        for after in (each for sign in signs for each in arrivals.get((content(before), sign), ())):
            is_same_day = before.captured_at in (None, after.captured_at)
            if is_same_day and after.location != before.location and after.doc_id not in taken:
                taken.add(after.doc_id)
                yield before, after
                break
