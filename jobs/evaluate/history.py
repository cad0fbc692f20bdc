"""Scores changes, edits and top leads against labelled samples, on sites that were kept out of their making."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.conf.history import History
from smallprint.conf.rules import Laws
from smallprint.conf.settings import Reading
from smallprint.jobs.check.job import described
from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.our_labels import listed
from smallprint.jobs.diff.job import as_capture
from smallprint.jobs.evaluate.changes import ChangeScores
from smallprint.jobs.runtime.progress import progress
from smallprint.lake.sources import find_sources
from smallprint.models.work import Work
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.site import SiteHistory
from smallprint.udfs.leads.ranking import weighed
from smallprint.udfs.leads.site import SiteLeads

LAWS, _LAW_OF_LEADS = "c3pa,ccpa,ccpa-regs,caloppa,us-va,gdpr", "ccpa"
_ARCHIVE = "open-terms-archive"
_TUNED_ON = ("AcuityAds", "Mix", "Taboola")
_BUSINESSES = 20
_KEY = ("sample", "site", "before", "after", "label")
Case = tuple[str, ...]


def score_history(data: Path, reading: Reading, work: Work, laws: Laws) -> dict[str, Any]:
    """Return counts of the real and false cases. A lead that the sample lacks is not real, and is in `unlabelled`."""
    require_datasets(["history"], data)
    labels = {tuple(map(row.__getitem__, _KEY)): row["model_label"] for row in listed("samples/history.csv")}
    changes = ChangeScores()
    tops: list[dict[str, Any]] = []
    sites = set()
    for site, history in _histories((data / "history").resolve(), reading, work, laws):
        sites.add(site)
        changes.add(site, history)
        leads = [lead.row() | {"site": site} for lead in SiteLeads(history, History()) if lead.law == _LAW_OF_LEADS]
        tops += weighed(leads, {})[:1]

    top_leads = _top_leads(tops)
    return {
        "sites": len(sites),
        **changes.figures(),
        **_judged("top_leads", top_leads, labels),
        "unlabelled": [dict(zip(_KEY, case, strict=True)) for case in top_leads if case not in labels],
    }


def _judged(name: str, cases: Sequence[Case], labels: Mapping[Case, str]) -> dict[str, int]:
    counts = Counter(labels.get(case, "unlabelled") for case in cases)
    return {name: len(cases), f"{name}_real": counts.pop("real", 0)} | {f"{name}_{why}": counts[why] for why in counts}


def _top_leads(tops: list[dict[str, Any]]) -> list[Case]:
    first = sorted(tops, key=lambda top: (-top["site_priority"], top["site"]))[:_BUSINESSES]
    return [("lead", top["site"], "", str(top["captured_at"]), top["mandate"]) for top in first]


def _unseen_sites(folder: Path) -> list[Path]:
    """Return the sites that were kept out of the stance models' labels, the labels of edits, and all tuning."""
    sites = filter(Path.is_dir, sorted((folder / _ARCHIVE).iterdir()))
    return [site for site in sites if zlib.crc32(site.name.encode()) % 5 == 0 and site.name not in _TUNED_ON]


def _histories(folder: Path, reading: Reading, work: Work, laws: Laws) -> Iterator[tuple[str, SiteHistory]]:
    if not (sites := _unseen_sites(folder)):
        raise InputError(f"{folder} has none of the sites that are kept for scoring.")
    sources = find_sources([path for site in sites for path in sorted(site.iterdir())])
    documents = described(sources, reading, work, threads=1)
    with progress("evaluate: sites", len(sites)) as advance:
        for site, of_site in groupby(documents, lambda each: Path(each.row["location"]).parent):
            captures = [as_capture(each.row, each.description, laws) for each in of_site if each.description]
            if captures:
                yield site.relative_to(folder).as_posix(), SiteHistory(site.name, captures, Mandates(laws), History())
            advance(1)
