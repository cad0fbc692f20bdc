"""What the page says of the whole lake: what was read, the laws, and how far the models and settings can be trusted."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.accuracy import Figure, measured_figures
from smallprint.conf.rules import SOURCED, Rules
from smallprint.jobs.report.trend_charts import Calendar
from smallprint.jobs.status.job import status
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import Manifest
from smallprint.lake.schemas import DOCUMENTS, TRENDS
from smallprint.udfs.history.mandates import area_of
from smallprint.udfs.history.trends import RIGHTS, SMALL, STANDING
from smallprint.udfs.judge.verdicts import VERDICTS, verdicts_of
from smallprint.udfs.leads.decisions import NOTE_SEPARATOR, REOPENED, stamp_of
from smallprint.udfs.leads.failures import FAILED
from smallprint.udfs.text.redaction import public_text

Row = dict[str, Any]


def about_method(manifest: Manifest) -> Row:
    """Return the laws, the models and their measured errors.

    Nothing in it concerns a site, so a case file holds it too.
    """
    return {
        "models": manifest.models,
        "rules": manifest.rules,
        "laws": [_law(rules) for rules in manifest.laws],
        "verdicts": VERDICTS,
        "sourced": {mark or "null": meaning for mark, meaning in SOURCED.items()},
        "errors": errors_by_label(manifest),
        "scores": {task: _scalar_scores(splits) for task, splits in measured_errors(manifest).items()},
        "figures": _figures(manifest),
        "terms": {
            term.id: {"title": term.title, "definition": term.definition, "isCounted": term.in_trends}
            for term in manifest.laws.terms.values()
        },
        "titles": manifest.laws.titles,
        "written": date.today(),
        "stamps": {decision: stamp_of(decision, None) for decision in ("confirmed", "dismissed", "undecided")},
        "failed": FAILED,
        "reopened": REOPENED,
        "noteSeparator": NOTE_SEPARATOR,
    }


def about_lake(lake: Lake, calendar: Calendar) -> Row:
    """Return the lake's totals, its periods, and the settings by which sites were counted."""
    known, history = status(lake), lake.manifest.history
    days = pc.min_max(lake.read(DOCUMENTS, ["captured_at"])["captured_at"]).as_py()
    unread = known.policy_texts - known.annotated_texts
    warning = f"A model has yet to read {unread:,} of the {known.policy_texts:,} distinct policy texts."
    return {
        "documents": known.documents,
        "reasons": [(status, reason and public_text(reason), count) for status, reason, count in known.reasons],
        "undated": known.undated,
        "captured": [days["min"], days["max"]],
        "warning": warning if unread else None,
        "periods": calendar.names,
        "ends": calendar.ends,
        "period": history.period,
        "panel": history.panel,
        "standingDays": history.standing_days,
        "small": SMALL,
        "shifts": list(_largest_shifts(lake)),
    }


def _law(rules: Rules) -> Row:
    """Return a law's rules as JSON values, with its concerns' titles, the verdicts that it can give and its area."""
    concerns = {case.concern: case.title for case in reversed(rules.concerns)}
    further = {"concerns": concerns, "terms": None, "verdicts": verdicts_of(rules), "area": area_of(rules) or ""}
    return msgspec.to_builtins(rules) | further


def _figures(manifest: Manifest) -> list[Figure]:
    """Return the measured figures of the lake's models, and for a claim that has none those of the other models."""
    ours = {None, *(model.partition("-")[0] for model in manifest.models.values())}
    measured = {figure.claim for figure in measured_figures() if figure.model in ours}
    return [figure for figure in measured_figures() if figure.model in ours or figure.claim not in measured]


def measured_errors(manifest: Manifest) -> dict[str, Row]:
    """Return for each task the scores of its model on each held-out set."""
    found = {}
    for task, model in manifest.models.items():
        scores = msgspec.json.decode(manifest.provenance[model]).get("scores", {}).get(task, {})
        found[task] = {name: each for name, each in scores.items() if name.endswith("test")} or scores
    return found


def errors_by_label(manifest: Manifest) -> dict[str, Row]:
    """Return each label's error counts, from the held-out set of ordinary policies or else the first that has it."""
    splits = measured_errors(manifest).get("mandates", {})
    errors: dict[str, Row] = {}
    for name in sorted(splits, key=lambda name: not name.startswith("ordinary")):
        for label, counts in splits[name].get("by_mandate", {}).items():
            errors.setdefault(label, {"policies": splits[name].get("policies"), "split": name} | counts)
    return errors


def _scalar_scores(splits: Row) -> Row:
    """Return the single numbers among each set's scores, without the tables by label."""
    return {
        split: {name: value for name, value in scores.items() if isinstance(value, int | float)}
        for split, scores in splits.items()
    }


def _largest_shifts(lake: Lake) -> Iterator[Row]:
    """Yield, for each law and each other way to count sites, the trend's row whose share differs the most that way.

    Periods with enough sites are preferred.
    """
    key = ["law", "period", "mandate"]
    ours = lake.read(TRENDS, [*key, "share", "sites", "small"]).rename_columns([*key, "ours", "our_sites", "small"])
    batches = lake.batches("breakdowns", columns=[*key, "dimension", "value", "share", "sites"])
    others = pa.concat_tables(rows.filter(pc.field("dimension").isin([STANDING, RIGHTS])) for rows in batches)
    rows = others.join(ours, key, join_type="inner")
    rows = rows.append_column("shift", pc.abs(pc.subtract(rows["share"], rows["ours"]))).drop_null()
    order = [("small", "ascending"), ("shift", "descending"), ("period", "descending"), ("mandate", "ascending")]
    largest: dict[tuple[str, str, int, str], Row] = {}
    for row in rows.sort_by(order).to_pylist():
        largest.setdefault((row["law"], row["dimension"], len(row["value"]), row["value"]), row)
    return (largest[each] for each in sorted(largest))
