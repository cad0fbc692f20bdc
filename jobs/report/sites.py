"""The sites of a report, and their documents. The page knows a site by its number, which is its place by name."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.settings import fingerprint
from smallprint.jobs.report.columns import lists_by
from smallprint.jobs.report.parts import Parts
from smallprint.jobs.report.pieces import OF_DOCUMENTS, pieces_of
from smallprint.jobs.report.redaction import redacted
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import DOCUMENTS, FACTS
from smallprint.lake.selecting import having, strings
from smallprint.udfs.clean.sites import file_stem, known_as, site_key
from smallprint.udfs.text.redaction import public_name

SITES_A_PART = 200
_OF_DOCUMENT = (
    *("doc_id", "text_id", "site", "captured_at", "status", "reason", "partial"),
    *("source", "member", "url", "sha256", "words"),
)
_OF_FACTS = (
    *("last_updated", "precision", "freshness", "sells", "audience", "audience_evidence", "is_state_notice"),
    "categories",
)


def file_name(site: str) -> str:
    """Return the name of a site's case file. Its hash keeps apart sites whose names differ only in punctuation."""
    return f"{file_stem(site)}-{fingerprint(site, length=8)}.html"


def _file_names(documents: pa.Table) -> pa.ChunkedArray:
    """Return each document's `source` and `member` as one name."""
    return pc.utf8_rtrim(pc.binary_join_element_wise(documents["source"], documents["member"].fill_null(""), " "), " ")


@dataclass(frozen=True)
class Sites:
    """The documents that a report or a case file covers, grouped by site."""

    documents: pa.Table
    """In order of `name`, which is their site's, and then of date."""
    is_whole: bool = True
    """Whether these are all of the lake's."""

    @classmethod
    def of(cls, lake: Lake) -> "Sites":
        """Return all of a lake's sites, judged or not.

        A document that names no site goes by its file, as in `standings`.
        """
        documents = lake.read(DOCUMENTS, list(_OF_DOCUMENT))
        aliases = lake.manifest.history.aliases
        given = strings(documents["site"])
        known = [known_as(site, aliases) or "" for site in given.to_pylist()]
        spellings = {site_key(name): name for name in sorted(known, reverse=True)}
        for rows in lake.batches("standings", columns=["site"]):
            spellings |= {site_key(name): name for name in rows["site"].unique().to_pylist()}
        named = pa.array([spellings[site_key(name)] for name in known], pa.string())
        file = _file_names(documents)
        documents = documents.append_column(
            "name", pc.coalesce(named.take(pc.index_in(documents["site"], given)), file)
        )
        return cls(documents.sort_by([(name, "ascending") for name in ("name", "captured_at", "doc_id")]))

    def only(self, name: str) -> "Sites":
        """Return one site alone, for its case file."""
        return Sites(having(self.documents, "name", strings([name])), is_whole=False)

    @cached_property
    def names(self) -> pa.Array:
        """Each site's name in the lake, in order. A site's number is its place here."""
        return self.documents["name"].unique()

    @cached_property
    def of_documents(self) -> np.ndarray:
        """The number of each document's site."""
        return self.numbers(self.documents["name"]).to_numpy()

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each site's documents start, and where the last end."""
        return np.searchsorted(self.of_documents, np.arange(len(self.names) + 1))

    @cached_property
    def public_names(self) -> pa.Array:
        """What the report calls each site: its name without any folder, password or token. They all differ."""
        names = self.names.to_pylist()
        is_file = self.documents["site"].is_null().take(self.starts[:-1]).to_pylist()
        files = redacted(self.documents.select(["source", "member"]).take(self.starts[:-1]))
        shown = [
            file if has_no_site else public_name(name)
            for name, has_no_site, file in zip(names, is_file, _file_names(files).to_pylist(), strict=True)
        ]
        uses = Counter(shown)
        distinct = (
            each if uses[each] == 1 or each == name else f"{each} ({fingerprint(name, length=8)})"
            for name, each in zip(names, shown, strict=True)
        )
        return pa.array(distinct, pa.string())

    def with_public_names(self, rows: pa.Table) -> pa.Table:
        """Return rows of any table with their column `site`, if there is one, as in `public_names`."""
        if "site" not in rows.column_names:
            return rows
        names = self.public_names.take(self.numbers(rows["site"]))
        return rows.set_column(rows.column_names.index("site"), "site", names)

    def numbers(self, names: pa.ChunkedArray) -> pa.ChunkedArray:
        """Return the number of each named site, or null for one that is not among these."""
        return pc.index_in(names, self.names)

    def table(self) -> pa.Table:
        """Return a row for each site: its public name, whether it is a file that names no site, and its count of
        documents.
        """
        firsts, lasts = self.starts[:-1], self.starts[1:] - 1
        columns = {
            "name": self.public_names,
            "is_file": self.documents["site"].is_null().take(firsts),
            "documents": lasts - firsts + 1,
        }
        return pa.table(columns)

    def statuses(self) -> pa.Table:
        """Return for each status the numbers of the sites that have such a document."""
        return lists_by(pa.table({"status": self.documents["status"], "site": self.of_documents}), ["status"], "site")


def write_documents(lake: Lake, parts: Parts, sites: Sites) -> dict[str, object]:
    """Add the documents to `parts`, with their facts and the pieces of their texts.

    Return how the script finds them.
    """
    documents = sites.documents.drop_columns(["site", "name"]).append_column("site", [sites.of_documents])
    facts = lake.read(FACTS, ["doc_id", *_OF_FACTS])
    facts = facts.take(pc.index_in(documents["doc_id"], facts["doc_id"]))
    for name in _OF_FACTS:
        documents = documents.append_column(name, facts[name])
    for cut in OF_DOCUMENTS:
        pieces = pieces_of(lake, parts, cut, documents[cut.key_of_document or cut.key], only_these=not sites.is_whole)
        documents = documents.append_column(cut.table, pieces)
    stem = "documents-" + fingerprint(lake.manifest.models, sites.names.to_pylist(), len(documents), length=12)
    for number, (start, end) in enumerate(_spans(sites.starts)):
        parts.add(f"{stem}-{number}", documents.slice(start, end - start))
    keys = {cut.table: (cut.key, cut.key_of_document or cut.key) for cut in OF_DOCUMENTS}
    return {"documents": stem, "sitesAPart": SITES_A_PART, "keys": keys}


def _spans(starts: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield the first and the end row of the documents in each part, which holds `SITES_A_PART` sites."""
    last = len(starts) - 1
    return ((starts[first], starts[min(first + SITES_A_PART, last)]) for first in range(0, last, SITES_A_PART))
