"""Check: clean, annotate and audit a few documents on the spot, with no engine and no lake."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from smallprint.conf.rules import Rules
from smallprint.conf.settings import Reading
from smallprint.jobs.clean.documents import captures, settings_id
from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.lake.sources import Source
from smallprint.models.folder import ModelFolder
from smallprint.udfs.findings import finding_rows
from smallprint.udfs.tagging.tagger import Tagger
from smallprint.udfs.verdicts import Judge

_DOCUMENT_KEYS = (
    *("doc_id", "source", "member", "site", "url", "captured_at", "status", "reason", "audience"),
    *("format", "text_id", "do_not_sell_link"),
)


def check(
    sources: Sequence[Source], reading: Reading, model: ModelFolder, rules: Rules, *, threads: int
) -> Iterator[dict[str, Any]]:
    """A result for each document, in input order, of plain JSON values."""
    tagger = Tagger.load(model, threads=threads)
    settings = settings_id(reading)
    with Sandbox(reading) as sandbox:
        for capture in (capture for source in sources for capture in captures(source, reading)):
            row, cleaned = capture.clean(sandbox, settings)
            segments: list[dict[str, Any]] = [
                {**segment._asdict(), "mandates": [], "practices": [], "flows": []} for segment in cleaned.segments
            ]
            judge = None
            if cleaned.status == "ok":
                tags = tagger.tag(cleaned.segments)
                judge = Judge(cleaned.segments, tags)
                for label in tags.labels:
                    segments[label.position]["mandates"].append(label.label)
            findings = finding_rows(
                judge, rules, status=row["status"], captured_at=row["captured_at"], today=date.today()
            )
            yield {
                "id": row["id"] or row["doc_id"],
                **_with_plain_dates({key: row[key] for key in _DOCUMENT_KEYS}),
                "last_updated": judge.updated.day.isoformat() if judge and judge.updated else None,
                "last_updated_precision": judge.updated.precision if judge and judge.updated else None,
                "model": model.id,
                "tasks": model.tasks,
                "rules": rules.id,
                "segments": segments,
                "findings": [_with_plain_dates(finding) for finding in findings],
            }


def _with_plain_dates(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value.isoformat() if isinstance(value, date) else value for key, value in row.items()}
