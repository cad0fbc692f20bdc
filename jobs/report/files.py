"""The files of `report/` that are ours to replace or delete. The user may keep others beside them."""

import hashlib
import re

from smallprint.jobs.report.parts import PartFiles
from smallprint.jobs.runtime.progress import say
from smallprint.jobs.sheets.export import has_only_columns_of, refuse_unsaved_decisions
from smallprint.lake.lake import Lake
from smallprint.lake.outputs import Output

PAGE = "report/index.html"
TABLES = {table: f"report/{table}.csv" for table in ("leads", "changes", "trends", "breakdowns")}
CASES = "report/sites"
_CASE = re.compile(rf"{CASES}/[a-z0-9-]*-[0-9a-f]{{8}}\.html")
_OLD_LEADS_DIGEST = "report/leads.sha256"
_OLD_PAGE_START = re.compile(
    rb'<!doctype html>\n<html lang="en">\n(?:<head>\n)?<meta charset="utf-8">\n(?:<meta name="viewport"[^>]*>\n)?'
    rb'<meta http-equiv="(?:Content-Security-Policy" content="default-src|refresh" content="0; url=\.\./index\.html)'
)


def case_files(lake: Lake) -> list[str]:
    """Return the names of the files that earlier reports wrote for single sites."""
    return [name for name in lake.storage.names(CASES) if _CASE.fullmatch(name)]


def require_replaceable(lake: Lake) -> None:
    """Raise if a new report would overwrite someone's work, such as decisions typed into `leads.csv`."""
    if not Output(lake.storage, PAGE).has_receipt and _is_our_page(lake.storage.read(PAGE)):
        _adopt_report_without_receipts(lake)
    for name in (*TABLES.values(), PAGE):
        output = Output(lake.storage, name)
        if not output.is_replaceable():
            refuse_unsaved_decisions(lake, output.url)
            output.require_replaceable()


def delete_report(lake: Lake) -> None:
    """Delete the report, or raise before deleting anything if its page or a table was edited."""
    require_replaceable(lake)
    for name in (*TABLES.values(), *case_files(lake), PAGE):
        if not (output := Output(lake.storage, name)).delete():
            say(f"{output.url} was edited, so it is kept. Delete it yourself if it holds what should be forgotten.")
    with PartFiles(lake.storage) as parts:
        parts.delete_unused()


def _adopt_report_without_receipts(lake: Lake) -> None:
    """Recognise by their form the files of a report that was written before there were receipts."""
    storage, leads_digest = lake.storage, lake.storage.read(_OLD_LEADS_DIGEST)
    for table, name in TABLES.items():
        output = Output(storage, name)
        if not output.has_receipt and storage.size(name) and has_only_columns_of(table, output.url):
            if table == "leads" and leads_digest != _sha256(storage.read(name)):
                refuse_unsaved_decisions(lake, output.url, undecided_only=not leads_digest)
            output.adopt()
    if re.fullmatch(rb"[0-9a-f]{64}", leads_digest or b""):
        storage.delete([_OLD_LEADS_DIGEST])
    for name in (*case_files(lake), PAGE):
        output = Output(storage, name)
        if not output.has_receipt and _is_our_page(storage.read(name)):
            output.adopt()


def _is_our_page(page: bytes | None) -> bool:
    return bool(page and _OLD_PAGE_START.match(page) and page.rstrip().endswith(b"</html>"))


def _sha256(content: bytes | None) -> bytes:
    return hashlib.sha256(content or b"").hexdigest().encode()
