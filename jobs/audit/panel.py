"""The panel, with a row for each site and period, and the trends that are counted from it."""

import json
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from smallprint.conf.history import History
from smallprint.conf.settings import fingerprint
from smallprint.conf.term import Term
from smallprint.jobs.audit.answers import LABEL, SHARES_WITH, TERM, THIRD_PARTY, Answers
from smallprint.jobs.runtime.edits import Edits
from smallprint.jobs.runtime.frames import Row
from smallprint.lake.files import read_row_groups
from smallprint.lake.schemas import DOCUMENTS, FACTS, PANEL, TOPIC_TRENDS
from smallprint.lake.schemas.table import CAPTURED_AT, names, schema, whole
from smallprint.lake.selecting import looked_up
from smallprint.udfs.history.mandates import CODES, WORST_DISCLOSED, Mandates
from smallprint.udfs.history.trends import ALL, NO_VALUE, ONCE, SMALL, TEMPLATES, Moment, Periods, Tally, wilson

VERSIONS = schema(
    *("site_doc_id", whole("area"), whole("first"), whole("end"), CAPTURED_AT, names("doc_ids"), "groups"),
    ("verdicts", pa.binary()),
)
"""A row for each standing of a site in an area. It counts from the period `first` until before `end`.

`site_doc_id` is the document whose spelling of the site's name all tables use.
"""
_OF_FACTS = ["doc_id", "site", "reading_grade", "vague_share", "generator", "sells"]
Rows = NDArray[np.intp]


def version_row(moment: Moment, periods: range) -> Row:
    """Return a row of `VERSIONS`, but for its site and area."""
    own = {"captured_at": moment.day, "doc_ids": moment.doc_ids, "verdicts": moment.verdicts}
    return own | {"first": periods.start, "end": periods.stop, "groups": json.dumps(moment.groups)}


class Panel:
    """All sites' versions, in the order of their areas and names, with what each says."""

    def __init__(
        self,
        edits: Edits,
        versions: pa.Table,
        mandates: Mandates,
        terms: Collection[Term],
        history: History,
        origin: Row,
    ) -> None:
        lake, groups = edits.lake, read_row_groups(edits.lake.storage, edits.files(FACTS.name), _OF_FACTS)
        facts = pa.concat_tables(groups)
        versions = versions.append_column("site", looked_up(versions["site_doc_id"], facts, "doc_id", "site"))
        self._versions = versions = versions.sort_by([("area", "ascending"), ("site", "ascending")]).combine_chunks()
        self._mandates, self._periods, self._origin = mandates, Periods(history.period), origin
        self._area, self._first, self._end = (versions[name].to_numpy() for name in ("area", "first", "end"))
        sites = versions["site"].unique().sort()
        self._site = pc.index_in(versions["site"], sites).to_numpy()
        self._luck = np.array([int(fingerprint(each, length=15), 16) for each in sites.to_pylist()])[self._site]
        self._codes = list(map(self._codes_of, range(len(mandates.by_area))))
        doc_ids = versions["doc_ids"].combine_chunks()
        documents = lake.read(DOCUMENTS, ["doc_id", "text_id", "template", "words", "language"])
        texts = looked_up(doc_ids.flatten(), documents, "doc_id", "text_id").combine_chunks()
        text_ids = pa.ListArray.from_arrays(doc_ids.offsets, texts)
        self._labels = [*dict.fromkeys([*lake.manifest.labels, *mandates.by_label])]
        unasked = [each for each in self._labels if each not in mandates.by_label]
        # Each area has its own versions, mostly of the same texts, so answers are gathered once for each set of texts.
        self._texts = pc.binary_join(text_ids, " ").dictionary_encode().indices.to_numpy()
        self._answers = Answers(edits, text_ids.take(np.unique(self._texts, return_index=True)[1]), unasked, terms)
        self._uncounted = {(TERM, term.id) for term in terms if not term.in_trends}
        self._unasked = {label: self._answers.label(label) for label in unasked}
        self._columns = self._described(documents, facts.drop_columns("site"), history)
        self._template = self._columns["template"].combine_chunks().dictionary_encode().indices.to_numpy()

    def periods(self) -> range:
        return range(self._first.min(), self._end.max())

    def rows(self, period: int) -> pa.Table:
        """Return the period's rows of `panel`."""
        rows = self._one_for_each_site(period)
        same = {"period": self._periods.name(period), "ends": self._periods.last_day(period), **self._origin}
        columns = {name: pa.repeat(value, len(rows)) for name, value in same.items()}
        columns["counts_once"] = pa.array(np.isin(rows, self._one_for_each_template(rows)))
        described = self._columns.take(rows)
        columns = {name: columns[name] if name in columns else described[name] for name in PANEL.schema.names}
        further = [(f"label_{label}", self._label(label, period, rows)) for label in self._labels]
        further += [(name, described[name]) for name in described.column_names if name not in columns]
        # A column drops the prefix of its kind unless its name is taken. SQL engines ignore case.
        for name, values in further:
            plain = name.partition("_")[2]
            columns[name if plain.lower() in map(str.lower, columns) else plain] = values
        return pa.table(columns)

    def topic_trends(self, period: int) -> pa.Table:
        """Return the period's rows of `topic_trends`: of all sites, of one for each template, and by generator."""
        rows = self._one_for_each_site(period)
        generators = self._columns["generator"].take(rows).fill_null(NO_VALUE).to_numpy()
        groups = {(ALL, ""): rows, (TEMPLATES, ONCE): self._one_for_each_template(rows)}
        groups |= {("generator", name): rows[generators == name] for name in sorted(set(generators))}
        same = {"period": self._periods.name(period), "ends": self._periods.last_day(period), **self._origin}
        return TOPIC_TRENDS.of(
            [
                same | {"dimension": dimension, "value": value} | row
                for (dimension, value), members in groups.items()
                for row in self._shares(members)
            ]
        )

    def count_templates_once(self, period: int, tallies: Sequence[Tally]) -> None:
        """Add to each area's tally the period's counts of one site for each template."""
        for area, tally in enumerate(tallies):
            if len(rows := self._one_for_each_template(self._standing(period, area))):
                tally.add_group(TEMPLATES, ONCE, period, self._verdicts(area, rows))

    def _described(self, documents: pa.Table, facts: pa.Table, history: History) -> pa.Table:
        """Return each version's columns besides its labels. Those that the schema lacks have their kind as a prefix."""
        main = pc.list_element(self._versions["doc_ids"], 0)
        columns = {name: self._versions[name] for name in ("site", "captured_at")}
        for table in (documents, facts):
            own = table.take(pc.index_in(main, table["doc_id"]))
            columns |= dict(zip(own.column_names, own.columns, strict=True))
        columns["template"] = pc.coalesce(columns["template"], columns["text_id"])
        said = {"shares_with": self._answers.names(SHARES_WITH), "third_parties": self._answers.names(THIRD_PARTY)}
        said |= {f"term_{term.id}": self._answers.term(term) for term in self._answers.terms}
        columns |= {name: values.take(self._texts) for name, values in said.items()}
        coded = self._versions["groups"].combine_chunks().dictionary_encode()
        groups = list(map(json.loads, coded.dictionary.to_pylist()))
        for name, column in (("source", "source"), ("audience", "audience"), *((by, f"by_{by}") for by in history.by)):
            columns[column] = pa.array([each[name] for each in groups], pa.string()).take(coded.indices)
        return pa.table(columns)

    def _standing(self, period: int, area: int | None = None) -> Rows:
        """Return the versions that count in a period, in one area or in any."""
        counts = (self._first <= period) & (period < self._end)
        return np.flatnonzero(counts if area is None else counts & (self._area == area))

    def _one_for_each_site(self, period: int) -> Rows:
        """Return, in the order of the sites, the version that counts under the first law that has one."""
        rows = self._standing(period)
        return rows[np.unique(self._site[rows], return_index=True)[1]]

    def _one_for_each_template(self, rows: Rows) -> Rows:
        """Return one of these versions for each template. A hash of the site picks it, so that it seldom changes."""
        rows = rows[np.argsort(self._luck[rows])]
        return rows[np.unique(self._template[rows], return_index=True)[1]]

    def _codes_of(self, area: int) -> NDArray[np.uint8]:
        """Return the verdicts of an area's versions, of shape (versions, mandates)."""
        verdicts = self._versions["verdicts"].filter(self._area == area).to_pylist()
        return np.frombuffer(b"".join(verdicts), np.uint8).reshape(len(verdicts), -1 if verdicts else 0)

    def _verdicts(self, area: int, rows: Rows) -> NDArray[np.uint8]:
        return self._codes[area][rows - np.searchsorted(self._area, area)]

    def _label(self, label: str, period: int, rows: Rows) -> pa.Array:
        """Return whether the sites of these versions disclose a label, by the first law that asks for it, if any."""
        if label not in self._mandates.by_label:
            return self._unasked[label].take(self._texts[rows])
        mandate = self._mandates.by_label[label][0]
        area = list(self._mandates.by_area).index(mandate.area)
        own, codes = self._standing(period, area), np.full(self._site.max() + 1, CODES["not_assessed"])
        if len(own):
            place = self._mandates.by_area[mandate.area].index(mandate)
            codes[self._site[own]] = self._codes[area][own - np.searchsorted(self._area, area), place]
        codes = codes[self._site[rows]]
        return pa.array(codes <= WORST_DISCLOSED, mask=codes == CODES["not_assessed"])

    def _shares(self, rows: Rows) -> Iterator[Row]:
        """Yield, for each answer that any site ever gives, how many of these versions give it."""
        keys = self._answers.keys
        counts = np.bincount(self._answers.lists.take(self._texts[rows]).flatten(), minlength=len(keys)).tolist()
        counted = {key: count for key, count in zip(keys, counts, strict=True) if key[:2] not in self._uncounted}
        for key, saying in sorted(counted.items()):
            if key.answer and key.topic != LABEL and (sites := counted.get(key.when_read)):
                figures = dict(zip(("share", "low", "high"), wilson(saying, sites), strict=True))
                yield key._asdict() | {"sites": sites, "saying": saying, "small": sites < SMALL} | figures
