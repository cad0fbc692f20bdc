"""The work of an audit's first pass: findings and facts for each document."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

from smallprint.conf.label import Labels
from smallprint.conf.rules import Laws
from smallprint.jobs.audit.handover import judged_row
from smallprint.jobs.audit.shards import TableRows
from smallprint.jobs.runtime.frames import Row
from smallprint.lake.row_writer import Block
from smallprint.lake.schemas import CONCERNS, DISCLOSURES, FACTS, FINDINGS, JUDGED, STATEMENTS, TERMS
from smallprint.lake.storage import Storage
from smallprint.lake.texts import TextGroup
from smallprint.udfs.clean.sites import known_as
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.judge.concerns import concerns_of
from smallprint.udfs.judge.facts import fact_row
from smallprint.udfs.judge.findings import FINDING_COLUMNS, finding_rows, findings_by_law
from smallprint.udfs.judge.terms import TERM_COLUMNS, term_rows
from smallprint.udfs.judge.verdicts import Judge
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.mail_links import with_mail_links
from smallprint.udfs.statements.stored import stored_description
from smallprint.udfs.statements.terms import term_values
from smallprint.udfs.text.segment import as_segments


@dataclass(frozen=True)
class Auditor:
    """Judges documents under the laws. It is sent to Spark's workers, so it holds only settings.

    `origin` has the columns `model` and `rules`, which every row gets.
    """

    storage: Storage
    labels: Labels
    laws: Laws
    aliases: dict[str, str]
    origin: Row
    today: date

    def __call__(self, rows: Iterator[Row]) -> TableRows:
        """Yield the rows of these documents, each with its table: `findings`, `facts`, `terms` and so on.

        Each document comes with its text's labels and place, in the order of `file`, `row_group` and `text_id`.
        """
        for (file, row_group), group in groupby(rows, itemgetter("file", "row_group")):
            texts = TextGroup(self.storage, file, row_group) if file else None
            for text_id, same in groupby(group, itemgetter("text_id")):
                description = None
                for document in same:
                    if texts and not description:
                        stored = document[STATEMENTS.name], document[DISCLOSURES.name]
                        description = stored_description(as_segments(texts.rows(text_id)), *stored, self.labels)
                    yield from self._rows(document, description)

    def _rows(self, document: Row, description: Description | None) -> TableRows:
        """Yield a document's findings, and its other rows if it could be judged."""
        site, captured_at = known_as(document["site"], self.aliases), document["captured_at"]
        key: dict[str, Any] = {name: document[name] for name in ("doc_id", "source", "captured_at", "text_id")}
        key |= {"site": site, **self.origin}
        is_judged = document["status"] == "ok"
        description = with_mail_links(description, document["mail_links"]) if description and is_judged else None
        judge = Judge(description, document["partial"]) if description else None
        findings = findings_by_law(judge, self.laws, status=document["status"], on=captured_at or self.today)
        yield FINDINGS, Block(key, FINDING_COLUMNS, finding_rows(findings, description, captured_at))
        if description:
            facts = fact_row(description, url=document["url"], captured_at=captured_at)
            yield FACTS, key | facts
            terms = term_rows(description, term_values(description, self.laws.terms.values()))
            yield TERMS, Block(key, TERM_COLUMNS, list(terms))
            day, link = captured_at or self.today, {"do_not_sell_link": document["do_not_sell_link"]}
            concerns = concerns_of(description, self.laws, day, is_partial=bool(document["partial"]), facts=link)
            for concern in concerns:
                yield CONCERNS, key | concern.row(description)
            yield JUDGED, judged_row(Capture.of(document, description, facts, findings, concerns), site)
