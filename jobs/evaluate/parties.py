"""Scores the named third parties on held-out policies, whose receivers `labels/parties-policies.jsonl` lists."""

from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.our_labels import LABELS, has_hash
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.annotate.parties.finder import bundled_party_finder
from smallprint.udfs.evaluate.parties import score_parties


def evaluate_parties(data: Path) -> list[dict[str, Any]]:
    """Return a row of scores for all companies, for those in the list of companies, and for the others."""
    require_datasets(["history", "web"], data)
    policies = []
    for row in json_lines(LABELS / "parties-policies.jsonl"):
        page = data / row["origin"]
        if not has_hash(page, row["sha256"]):
            raise InputError(f"{page} is missing, or is not the version that was labelled. Fetch its set again.")
        policies.append(([party.name for party in bundled_party_finder().find(page_segments(page))], row["names"]))
    return [
        {"companies": name, "policies": len(policies), "labelled": own.true, "found": own.predicted, **own.figures()}
        for name, own in score_parties(policies).items()
    ]
