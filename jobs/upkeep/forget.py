"""Forget: removes documents, and all that only they gave rise to."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import InputError
from smallprint.jobs.audit.stale import discard_pending, remove_findings, remove_histories
from smallprint.jobs.clean.documents import storable
from smallprint.jobs.clean.inputs import rewrite_inputs
from smallprint.jobs.clean.publish import publish, revise_documents
from smallprint.jobs.report.files import delete_report
from smallprint.jobs.runtime.edits import Edits
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.upkeep.refresh import has_report, refresh
from smallprint.lake import retired
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import ARRIVALS, AUDITED_DOCUMENTS, CLEANED_DOCUMENTS, DOCUMENTS, PANEL, REVIEWS, Table
from smallprint.lake.selecting import having, lacking, strings
from smallprint.lake.storage import S3
from smallprint.lake.writer import LakeWriter
from smallprint.udfs.clean.sites import known_as, site_key

_COLUMNS = ["doc_id", "site", "source", "location", "text_id"]


@dataclass(frozen=True)
class Forgotten:
    """What `forget` removed, or would remove."""

    documents: int
    texts: int
    """Those that no other document has."""
    sites: list[str]
    """Those that are left with no document."""
    decisions: int
    """Of reviewers, on those sites."""


class Selection:
    """The documents and decisions that `--site` and `--source` name. Making one changes nothing."""

    def __init__(self, lake: Lake, sites: Sequence[str], sources: Sequence[str]) -> None:
        if not sites and not sources:
            raise InputError("Say what to forget, with --site or --source.")
        self._lake, self._aliases = lake, lake.manifest.history.aliases
        held = self._read(DOCUMENTS, CLEANED_DOCUMENTS)
        # Findings may still stand for a document that has been replaced since the audit.
        known = pa.concat_tables([held, self._read(AUDITED_DOCUMENTS)])
        # Decisions outlive their site's documents, so a site may be known by those alone.
        reviews = lake.read(REVIEWS, ["site"])
        known_keys = self._keys(known) | self._keys(reviews)
        named = {self._known_key(site, known_keys) for site in sites}
        chosen = pa.concat_tables([self._with_keys(known, named), *(_of_source(known, source) for source in sources)])
        self.doc_ids = strings(chosen["doc_id"])
        self.locations = strings(chosen["location"]).to_pylist()
        self.same_sites = strings(pa.concat_tables([chosen, self._with_keys(known, self._keys(chosen))])["doc_id"])
        gone, left = having(held, "doc_id", self.doc_ids), lacking(held, "doc_id", self.doc_ids)
        emptied = (named | self._keys(chosen)) - self._keys(left)
        reviews = self._with_keys(reviews, emptied)
        self.reviewed = strings(reviews["site"])
        self.summary = Forgotten(
            documents=len(strings(gone["doc_id"])),
            texts=len(strings(lacking(gone, "text_id", left["text_id"])["text_id"])),
            sites=sorted(emptied),
            decisions=len(reviews),
        )

    def _read(self, *tables: Table) -> pa.Table:
        return pa.concat_tables(self._lake.read(table, _COLUMNS) for table in tables)

    def _key(self, site: str) -> str:
        """Return the key that all spellings and aliases of a site share."""
        return site_key(known_as(site, self._aliases) or "")

    def _keys(self, rows: pa.Table) -> set[str]:
        return set(map(self._key, strings(rows["site"]).to_pylist()))

    def _with_keys(self, rows: pa.Table, keys: set[str]) -> pa.Table:
        """Return the rows whose site has one of the keys."""
        names = strings(rows["site"]).to_pylist()
        return having(rows, "site", strings(name for name in names if self._key(name) in keys))

    def _known_key(self, site: str, known_keys: set[str]) -> str:
        """Return a site's key. Raise, with the nearest names, if the lake does not know it."""
        key = self._key(site)
        if key not in known_keys:
            close = difflib.get_close_matches(key, known_keys)
            hint = f" The nearest names are: {', '.join(close)}." if close else ""
            raise InputError(f"The lake has no site {site!r}, so nothing was forgotten.{hint}")
        return key


def _of_source(rows: pa.Table, source: str) -> pa.Table:
    """Return the documents that came from a file or folder, which need not exist any more.

    It is matched by its absolute path, or else as it was spelt when it was scanned.
    """
    spelt = source.rstrip("/")
    if not spelt:
        raise InputError(f"--source takes a file or a folder, not {source!r}.")
    places = [spelt]
    if not source.startswith(S3):
        absolute = os.path.abspath(os.path.expanduser(source))  # noqa: PTH100, PTH111
        folder, name = os.path.split(absolute)
        places = [f"{os.path.realpath(folder).rstrip('/')}/{name}", os.path.realpath(absolute)]
    for column, path in (*(("location", place) for place in places), ("source", spelt)):
        path = storable(path)
        found = rows.filter((pc.field(column) == path) | pc.starts_with(pc.field(column), f"{path}/"))
        if len(found):
            return found
    raise InputError(f"No document of the lake came from {source}, so nothing was forgotten.")


def forget(lake: LakeWriter, sites: Sequence[str], sources: Sequence[str], engines: Engines) -> Forgotten:
    """Remove the selected documents from every table and from the report, and audit again if the audit was current."""
    selection = Selection(lake, sites, sources)
    was_current, had_report = lake.findings_are_current, has_report(lake)
    delete_report(lake)
    if lake.files(CLEANED_DOCUMENTS):
        publish(engines, lake)
    edits = Edits(lake, engines)
    revise_documents(edits, selection.doc_ids)
    rewrite_inputs(edits, forgotten=selection.locations)
    discard_pending(edits)
    remove_findings(edits, selection.doc_ids)
    remove_histories(edits, selection.same_sites)
    edits.remove_rows(edits.files(PANEL.name), "doc_id", selection.same_sites)
    edits.remove_rows(edits.files(ARRIVALS.name), "doc_id", selection.doc_ids)
    edits.remove_rows(edits.files(REVIEWS.name), "site", selection.reviewed)
    edits.commit(outdates_findings=True)
    try:
        if was_current:
            refresh(lake, engines, with_report=had_report)
    finally:
        engines.close()
        lake.sweep()
        retired.erase(lake.storage)
    return selection.summary
