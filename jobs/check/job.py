"""Check: clean, annotate and audit a few documents on the spot, with no engine and no lake."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Any, NamedTuple, cast

import msgspec
from threadpoolctl import threadpool_limits

from smallprint.cluster.machine import seldom_collecting_garbage
from smallprint.conf.business import NO_BUSINESS, Business
from smallprint.conf.label import Labels
from smallprint.conf.language import ENGLISH, NOT_ASSESSED, not_read_in
from smallprint.conf.questions import Questions, labels_of
from smallprint.conf.rule_files import refuse_misspelt_labels
from smallprint.conf.rules import Laws
from smallprint.conf.settings import Reading
from smallprint.jobs.check.result import CheckedPart, CheckResult
from smallprint.jobs.check.waivers import apply_waivers
from smallprint.jobs.clean.documents import identify_records, records_of, settings_id
from smallprint.jobs.clean.layout import warn_of_mixed_sites, with_layout
from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.lake.sources import Source
from smallprint.models.work import Work
from smallprint.udfs.annotate.parties.finder import ThirdParty
from smallprint.udfs.judge.concerns import concerns_of
from smallprint.udfs.judge.facts import date_facts, fact_row
from smallprint.udfs.judge.findings import findings_by_law, rows_of, why_not_judged
from smallprint.udfs.judge.verdicts import Finding, Judge
from smallprint.udfs.questions.asker import answers, as_statements
from smallprint.udfs.reader import Annotation, Reader
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.mail_links import with_mail_links
from smallprint.udfs.statements.terms import term_values
from smallprint.udfs.text.segment import Segment

_DOCUMENT_KEYS = (
    *("doc_id", "source", "member", "site", "url", "captured_at", "status", "reason", "audience"),
    *("language", "format", "text_id", "do_not_sell_link", "words"),
)
_FACTS_OF_FIRST_PART = ("audience", "audience_evidence", "is_state_notice")
_PART_KEYS = ("doc_id", "source", "member", "status", "reason")
_DISCLOSURE_KEYS = ("verdict", "score", "granted_to", "regions", "nearest", "reason")


class ReadDocument(NamedTuple):
    """One document, cleaned and annotated."""

    row: dict[str, Any]
    description: Description | None
    segments: list[dict[str, Any]]

    @property
    def facts(self) -> dict[str, Any]:
        if not self.description:
            return {}
        return fact_row(self.description, url=self.row["url"], captured_at=self.row["captured_at"])


def check(
    sources: Sequence[Source],
    reading: Reading,
    work: Work,
    laws: Laws,
    *,
    threads: int,
    together: bool = False,
    questions: Questions | None = None,
    business: Business = NO_BUSINESS,
) -> Iterator[CheckResult]:
    """A result for each document, in input order, of plain JSON values. With `together`, one for them all."""
    labels = work.model.labels | labels_of(questions or {})
    refuse_misspelt_labels(laws, labels)
    documents = described(sources, reading, work, threads=threads, questions=questions)
    if together:
        yield from _as_one(list(documents), work, laws, labels, business)
        return
    for document in documents:
        yield _result(
            document.row, document.segments, document.description, document.facts, work, laws, labels, business
        )


def described(
    sources: Sequence[Source], reading: Reading, work: Work, *, threads: int, questions: Questions | None = None
) -> Iterator[ReadDocument]:
    """Each document with what its text says, before any law."""
    settings, sources = settings_id(reading), with_layout(sources, reading)
    addresses, labels = set(), work.model.labels | labels_of(questions or {})
    # The products are too small for BLAS's threads, which would spin between them.
    with (
        Sandbox(reading) as sandbox,
        threadpool_limits(1, "blas"),
        seldom_collecting_garbage(),
        ThreadPoolExecutor(1) as pool,
    ):
        loading = pool.submit(Reader, work, threads=threads)  # While the parser's process starts.
        for source in sources:
            for capture in identify_records(source, records_of(source, reading), reading):
                row, cleaned = capture.clean(sandbox, settings)
                addresses.add((row["site"], row["url"]))
                reader = loading.result()
                annotation = reader.read(cleaned.segments, cleaned.language) if cleaned.status == "ok" else Annotation()
                description = annotation.description and with_mail_links(annotation.description, row["mail_links"])
                if description and questions:
                    asked = answers(questions, cleaned.segments) if description.language == ENGLISH else ()
                    answered = (each for answer in asked for each in as_statements(answer))
                    description = Description(cleaned.segments, [*description.statements, *answered], labels)
                row |= {"sharing": annotation.sharing, "contradictions": annotation.contradictions}
                row["third_parties"] = annotation.third_parties
                yield ReadDocument(row, description, _labelled(cleaned.segments, annotation))
    loading.result()
    warn_of_mixed_sites(addresses)


def _as_one(
    documents: list[ReadDocument], work: Work, laws: Laws, labels: Labels, business: Business
) -> Iterator[CheckResult]:
    """It goes by the first document that was judged. One that was not leaves the whole only partly read."""
    judged = [each for each in documents if each.description] or documents[:1]
    if not judged:
        return
    dates = [each.row["captured_at"] for each in judged if each.row["captured_at"]]
    unread = "; ".join(filter(None, (_why_unread(each.row) for each in documents)))
    row: dict[str, Any] = judged[0].row | {"captured_at": max(dates, default=None), "partial": unread or None}
    row["words"] = sum(each.row["words"] or 0 for each in judged)
    facts, text = judged[0].facts, None
    if facts:
        text = Description.together([each.description for each in judged if each.description])
        of_whole = fact_row(text, url=row["url"], captured_at=row["captured_at"])
        facts |= {key: value for key, value in of_whole.items() if key not in _FACTS_OF_FIRST_PART}
    row |= _joined_sharing(judged) | {"third_parties": _joined_parties(judged)}
    parts, segments = [], list[dict[str, Any]]()
    for document in documents:
        is_judged = any(document is each for each in judged)
        start = len(segments) if is_judged else None
        parts.append(cast(CheckedPart, {key: document.row[key] for key in _PART_KEYS} | {"first_segment": start}))
        first_block = segments[-1]["block"] + 1 if segments else 0
        segments += [each | {"block": first_block + each["block"]} for each in document.segments if is_judged]
    yield _result(row, segments, text, facts, work, laws, labels, business) | {"parts": parts}


def _joined_sharing(documents: list[ReadDocument]) -> dict[str, Any]:
    """Each document's rows, with positions in the joined text."""
    if documents[0].row["sharing"] is None:
        return {}
    sharing, contradictions, start = [], [], 0
    for document in documents:
        for row in document.row["sharing"] or ():
            sharing.append(row | {"evidence": [start + at for at in row["evidence"]]})
        for row in document.row["contradictions"] or ():
            contradictions.append(row | {side: start + row[side] for side in ("denial", "admission")})
        start += len(document.segments)
    return {"sharing": sharing, "contradictions": contradictions}


def _joined_parties(documents: list[ReadDocument]) -> list[ThirdParty]:
    """Return a row for each name in any of the documents, with positions in the joined text."""
    by_name: dict[str, ThirdParty] = {}
    start = 0
    for document in documents:
        for party in document.row["third_parties"]:
            first = by_name.get(party.name, party._replace(evidence=[]))
            by_name[party.name] = first._replace(
                categories=sorted({*first.categories, *party.categories}),
                score=max(first.score, party.score),
                evidence=[*first.evidence, *(start + position for position in party.evidence)],
            )
        start += len(document.segments)
    return list(by_name.values())


def _why_unread(row: dict[str, Any]) -> str | None:
    if row["status"] != "ok":
        return f"{row['source']} was not judged ({row['status']}: {row['reason']}), so give a readable copy of it"
    return row["partial"] and f"{row['source']}: {row['partial']}"


def _result(
    row: dict[str, Any],
    segments: list[dict[str, Any]],
    text: Description | None,
    facts: dict[str, Any],
    work: Work,
    laws: Laws,
    labels: Labels,
    business: Business,
) -> CheckResult:
    day = row["captured_at"] or date.today()
    # An undated file is the policy as it stands, so its age is counted to today.
    age = date_facts(text.updated, day) if text else {}
    facts = _with_plain_dates(facts | age)
    judge = Judge(text, row["partial"], business.facts) if text else None
    findings = rows_of(findings_by_law(judge, laws, status=row["status"], on=day), text, row["captured_at"])
    in_force = [rule.on(day) for rules in laws for rule in rules.rules]
    unjudged = [Finding(label, "not_assessed", reason=why_not_judged(row["status"])) for label in labels]
    known = {"do_not_sell_link": row["do_not_sell_link"]} | business.facts
    concerns = concerns_of(text, laws, day, is_partial=bool(row["partial"]), facts=known) if text else []
    result = {
        "id": row["id"] or row["doc_id"],
        **_with_plain_dates({key: row[key] for key in _DOCUMENT_KEYS}),
        "partial": row["partial"],
        "last_updated": facts.get("last_updated"),
        "facts": facts,
        "model": work.model.id,
        "tasks": list(work.tasks),
        "flow_method": work.flow_method if "flows" in work.tasks else None,
        "rules": laws.id,
        "segments": segments,
        "statements": [msgspec.to_builtins(each._asdict()) for each in text.statements] if text else [],
        "not_read": not_read_in(text.language) if text and text.language != ENGLISH else None,
        "terms": {name: {"value": NOT_ASSESSED, "evidence": [], "score": None} for name in laws.terms if text}
        | {
            name: {"value": each.value, "evidence": each.evidence, "score": each.score}
            for name, each in (term_values(text, laws.terms.values()) if text else {}).items()
        },
        "concerns": [each.row(text) | {"waived": None} for each in concerns if text],
        "sharing": row["sharing"] or [],
        "contradictions": row["contradictions"] or [],
        "third_parties": [party._asdict() for party in row["third_parties"]],
        "disclosures": [
            {"label": each.mandate, "evidence": list(each.evidence)} | {k: getattr(each, k) for k in _DISCLOSURE_KEYS}
            for each in (judge.disclosures() if judge else unjudged)
        ],
        "findings": [
            _with_plain_dates(finding)
            | {"age_days": age.get("age_days"), "citation": rule.citation, "sourced": rule.sourced, "waived": None}
            for finding, rule in zip(findings, in_force, strict=True)
        ],
    }
    apply_waivers(cast(CheckResult, result), business.waivers)
    return cast(CheckResult, result)


def _labelled(segments: Sequence[Segment], annotation: Annotation) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{**each._asdict(), "mandates": [], "practices": [], "flows": []} for each in segments]
    for tag in annotation.tags:
        rows[tag.position]["mandates"].append(tag.label)
    for practice in annotation.practices:
        rows[practice.position]["practices"].append(practice.label)
    for flow in annotation.flows:
        rows[flow.pop("position")]["flows"].append(flow)
    return rows


def _with_plain_dates(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value.isoformat() if isinstance(value, date) else value for key, value in row.items()}
