"""Lists in `left_out` the sites whose latest captures failed. The second pass sees only judged documents."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow.compute as pc

from smallprint.conf.history import History
from smallprint.conf.rules import QUESTIONS, Laws
from smallprint.jobs.runtime.edits import Edits
from smallprint.jobs.runtime.frames import Row
from smallprint.lake.lake import Lake
from smallprint.lake.row_writer import write_tables
from smallprint.lake.schemas import DOCUMENTS, LEFT_OUT
from smallprint.lake.selecting import rows_having, strings
from smallprint.udfs.clean.sites import known_as, site_key
from smallprint.udfs.leads.failures import FAILED, latest_failures

_COLUMNS = ["doc_id", "site", "status", "reason", "captured_at", "location", "member", "url"]


def list_failures(edits: Edits, laws: Laws, history: History, origin: Row) -> None:
    """Replace the rows of `left_out` that have the reason `FAILED`."""
    edits.remove_rows(edits.files(LEFT_OUT.name), "reason", strings([FAILED]))
    names = [rules.law for rules in laws if rules.law != QUESTIONS]
    rows = ((LEFT_OUT, row | origin | {"law": law}) for row in _failures(edits.lake, history) for law in names)
    edits.replace([], write_tables(edits.lake.storage, rows))


def _failures(lake: Lake, history: History) -> Iterator[Row]:
    """Yield a row for each such site. Only the documents of sites with some failure are read whole."""

    def key_of(site: str) -> str:
        return site_key(known_as(site, history.aliases) or site)

    statuses = lake.read(DOCUMENTS, ["site", "status"])
    keys = set(map(key_of, strings(statuses.filter(pc.field("status") != "ok")["site"]).to_pylist()))
    names = [site for site in strings(statuses["site"]).to_pylist() if key_of(site) in keys]
    by_site = defaultdict(list)
    for rows in rows_having(lake.storage, lake.files(DOCUMENTS) if names else [], "site", strings(names), _COLUMNS):
        for document in rows.to_pylist():
            by_site[key_of(document["site"])].append(document)
    for key, documents in sorted(by_site.items()):
        failed = latest_failures(documents)
        if failed and history.covers([key, *(site_key(each["site"]) for each in documents)]):
            first, last = failed[0], failed[-1]
            named = [each for each in documents if each["status"] == "ok"] or documents
            yield {
                "site": min(known_as(each["site"], history.aliases) or "" for each in named),
                "reason": FAILED,
                "doc_id": first["doc_id"],
                "captured_at": first["captured_at"],
                "detail": f"{last['status']}: {last['reason']}",
            }
