"""Writes the report: totals for the whole lake, and the evidence for some of its documents."""

from pathlib import Path
from typing import Any

import jinja2
import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import InputError
from smallprint.conf.rules import Rules
from smallprint.jobs.status import status
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import DOCUMENTS
from smallprint.udfs.verdicts import VERDICTS

PAGE = "report/index.html"
MOST_DOCUMENTS = 500


def report(lake: Lake) -> str:
    """Returns where the page is."""
    manifest = lake.manifest
    if not lake.findings_are_current or not manifest.rules:
        raise InputError(
            f"The findings are missing or out of date. Run `smallprint audit {lake.storage.location}` first."
        )
    about_model = msgspec.json.decode(manifest.provenance[manifest.model]) if manifest.model else {}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("index.html").render(
        status=status(lake),
        rules=msgspec.json.decode(manifest.provenance[manifest.rules], type=Rules),
        scores=about_model.get("scores", {}),
        verdicts=VERDICTS,
        documents=_documents_shown(lake),
    )
    lake.storage.write(PAGE, page.encode(), media_type="text/html; charset=utf-8")
    return lake.storage.url(PAGE)


def _documents_shown(lake: Lake) -> list[dict[str, Any]]:
    order = [(column, "ascending") for column in ("site", "captured_at", "source", "member", "doc_id")]
    documents = lake.read(DOCUMENTS, [*(column for column, _ in order), "status", "reason"])
    documents = documents.take(pc.sort_indices(documents, order)[:MOST_DOCUMENTS])
    shown = {document["doc_id"]: document | {"findings": {}} for document in documents.to_pylist()}
    wanted = pa.array(shown, pa.string())
    for batch in lake.batches(
        "findings", columns=["doc_id", "mandate", "verdict", "quote", "last_updated", "age_days"]
    ):
        for finding in batch.filter(pc.is_in(batch["doc_id"], wanted)).to_pylist():
            shown[finding["doc_id"]]["findings"][finding["mandate"]] = finding
    return list(shown.values())
