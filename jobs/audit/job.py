"""Audit, on Spark: findings for each document, a history for each site, then trends and leads. It runs no model."""

from datetime import date

from smallprint.conf.history import History
from smallprint.conf.questions import with_questions
from smallprint.conf.rule_files import refuse_misspelt_labels
from smallprint.conf.rules import Laws
from smallprint.conf.settings import fingerprint
from smallprint.jobs.audit.auditor import Auditor
from smallprint.jobs.audit.documents import judge_documents
from smallprint.jobs.audit.failures import list_failures
from smallprint.jobs.audit.historian import Historian
from smallprint.jobs.audit.review import read_reviews
from smallprint.jobs.audit.sites import follow_sites
from smallprint.jobs.audit.stale import (
    discard_pending,
    flows_model,
    remove_findings,
    remove_histories,
    unchanged_documents,
)
from smallprint.jobs.audit.totals import SiteCounter, last_capture_day, rank_leads, write_trends
from smallprint.jobs.runtime.edits import Edits
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.progress import say
from smallprint.lake.files import write_table
from smallprint.lake.schemas import (
    ARRIVALS,
    AUDITED_DOCUMENTS,
    DOCUMENTS,
    LEADS,
    OF_DOCUMENTS,
    OF_SITES,
    PENDING,
    REVIEWS,
)
from smallprint.lake.selecting import having, lacking, strings
from smallprint.lake.writer import LakeWriter
from smallprint.models.identity import basis_of
from smallprint.udfs.history.mandates import Mandates


def audit(lake: LakeWriter, laws: Laws, history: History, engines: Engines) -> None:
    """Judge the documents and follow the sites that changed, then rank leads and count trends.

    Shards are committed as they end, so a killed audit resumes, but readers see the new rows only all at once.
    """
    manifest, storage, today = lake.manifest, lake.storage, date.today()
    laws = with_questions(laws, manifest.questions)
    refuse_misspelt_labels(laws, manifest.labels)
    how = _how(lake, laws, history, today)
    if manifest.audited == (manifest.revision, how):
        _begin(lake, engines, None)
        say("audit: the findings are up to date")
        return
    last_day = last_capture_day(lake, history, today)
    _begin(lake, engines, fingerprint(manifest.revision, how, [file.name for file in lake.files(REVIEWS)], length=8))
    continues = bool(manifest.audited and manifest.audited[1] == how)
    unchanged = unchanged_documents(lake) if continues else strings([])
    origin, mandates = {"model": manifest.model or "none", "rules": laws.id}, Mandates(laws)

    auditor = Auditor(storage, manifest.labels, laws, history.aliases, origin, today)
    judged = judge_documents(lake, engines, auditor, unchanged)
    historian = Historian(storage, mandates, history, read_reviews(lake, history.aliases), origin)
    of_changed_sites = follow_sites(lake, engines, historian, unchanged if continues else None)

    edits = Edits(lake, engines)
    if continues:
        remove_findings(
            edits, strings(lacking(lake.read(AUDITED_DOCUMENTS, ["doc_id"]), "doc_id", unchanged)["doc_id"])
        )
        remove_histories(edits, of_changed_sites)
    else:
        edits.replace(edits.files(*PENDING))
    _merge_shards(edits)
    _record_arrivals(edits)
    list_failures(edits, laws, history, origin)
    rank_leads(edits, last_day)
    with_panel = write_trends(edits, SiteCounter(storage, mandates, history, last_day), laws.terms, origin)
    edits.commit(
        history=with_panel,
        panel_is_given=history.panel is not None,
        rules=laws.id,
        audited=(manifest.revision, how),
        audit_basis=basis_of("audit"),
        auditing=None,
        explain={laws.id: laws.first if len(laws) == 1 else laws},
    )
    say(
        f"audit: {judged:,} documents judged by {laws.id}"
        + f"; {len(unchanged):,} are unchanged" * bool(len(unchanged))
    )


def _how(lake: LakeWriter, laws: Laws, history: History, today: date) -> str:
    """A hash of all that decides an audit's rows, besides the documents."""
    # Undated documents are judged as of today, which matters only when a rule has come into force.
    begun = [day <= today for rules in laws for rule in rules.rules for day in rule.dates]
    basis = basis_of("audit"), [table.schema_id for table in PENDING.values()]
    models = lake.manifest.model, flows_model(lake), lake.manifest.question_models
    return fingerprint(basis, models, laws, begun, history, length=8)


def _begin(lake: LakeWriter, engines: Engines, auditing: str | None) -> None:
    """Record which audit is under way, and discard the shards of an unfinished one that differs from it."""
    if lake.manifest.auditing != auditing:
        edits = Edits(lake, engines)
        discard_pending(edits)
        edits.commit(auditing=auditing)


def _merge_shards(edits: Edits) -> None:
    """Move the pending shards into their tables, together with those tables' small files. Leads are ranked apart."""
    for table in (*OF_DOCUMENTS, *OF_SITES):
        shards = edits.files(PENDING[table.name].name)
        if shards and table != LEADS:
            edits.merge([*(file for file in edits.files(table.name) if file.is_small), *shards], table)


def _record_arrivals(edits: Edits) -> None:
    """Record the documents that no audit has met before. If there are none, the earlier ones stay recorded."""
    documents, audited, earlier = (
        edits.lake.read(each, ["doc_id"]) for each in (DOCUMENTS, AUDITED_DOCUMENTS, ARRIVALS)
    )
    new = lacking(documents, "doc_id", audited["doc_id"])
    arrivals = new if len(new) else having(earlier, "doc_id", documents["doc_id"])
    edits.replace(edits.files(ARRIVALS.name), write_table(edits.lake.storage, ARRIVALS, arrivals))
