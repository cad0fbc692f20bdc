"""Scores firm removals, real losses and top leads against a labelled sample, on sites that no fit has seen."""

import re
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
from smallprint.jobs.runtime.progress import progress
from smallprint.lake.sources import find_sources
from smallprint.models.work import Work
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.ranking import weighed
from smallprint.udfs.history.site import SiteHistory

LAWS, _LAW_OF_LEADS = "c3pa,ccpa-regs,caloppa,us-va,gdpr", "c3pa"
_ARCHIVES = ("open-terms-archive", "tosback")
_LOSSES = ("removed", "narrowed", "moved", "dropped_denial")
_BUSINESSES = 20
_KEY = ("sample", "site", "before", "after", "label")
Case = tuple[str, ...]


def score_history(data: Path, reading: Reading, work: Work, laws: Laws) -> dict[str, Any]:
    """Return counts of the real and false cases. One that the sample lacks is not real, and is in `unlabelled`."""
    require_datasets(["history"], data)
    labels = {tuple(map(row.__getitem__, _KEY)): row["model_label"] for row in listed("samples/history.csv")}
    firm: set[Case] = set()
    doubted: set[Case] = set()
    is_firm_loss: dict[Case, bool] = {}
    tops: list[dict[str, Any]] = []
    sites = set()
    for site, history in _histories((data / "history").resolve(), reading, work, laws):
        sites.add(site)
        for mandate, kind, _, edit in history.changes:
            key = site, str(edit.after.day), mandate.label
            if kind in _LOSSES:
                is_firm_loss[key] = is_firm_loss.get(key) or not edit.doubt
            if kind == "removed":
                (doubted if edit.doubt else firm).add(("removal", site, str(edit.old.day), *key[1:]))
        leads = [lead.row() | {"site": site} for lead in history.leads() if lead.mandate.law == _LAW_OF_LEADS]
        tops += weighed(leads, {})[:1]

    losses = [(site, after, label) for sample, site, _, after, label in labels if sample == "loss"]
    reported = [is_firm_loss[each] for each in losses if each in is_firm_loss]
    removals, top_leads = sorted(firm), _top_leads(tops)
    return {
        "sites": len(sites),
        **_judged("firm_removals", removals, labels),
        "removals_with_a_doubt": len(doubted - firm),
        "real_losses": len(losses),
        "real_losses_reported": len(reported),
        "real_losses_reported_as_firm": sum(reported),
        **_judged("top_leads", top_leads, labels),
        "unlabelled": [dict(zip(_KEY, case, strict=True)) for case in (*removals, *top_leads) if case not in labels],
    }


def _judged(name: str, cases: Sequence[Case], labels: Mapping[Case, str]) -> dict[str, int]:
    counts = Counter(labels.get(case, "unlabelled") for case in cases)
    return {name: len(cases), f"{name}_real": counts.pop("real", 0)} | {f"{name}_{why}": counts[why] for why in counts}


def _top_leads(tops: list[dict[str, Any]]) -> list[Case]:
    first: dict[str, Case] = {}
    for top in sorted(tops, key=lambda top: (-top["site_priority"], top["site"])):
        first.setdefault(_business(top["site"]), ("lead", top["site"], "", str(top["captured_at"]), top["mandate"]))
    return list(first.values())[:_BUSINESSES]


def _business(site: str) -> str:
    """Return one name for a business in either archive: `open-terms-archive/Netflix` and `tosback/netflix.com`."""
    return re.sub(r"\.(?:com|org|net|co\.uk|co|tv|gov)$|[^a-z0-9]", "", Path(site).name.lower())


def _unseen_sites(folder: Path) -> list[Path]:
    """Return the sites that were kept out of the models' training, and out of the fit of a loss's probabilities."""
    fitted = {_business(row["site"]) for row in listed("samples/losses.csv")}
    sites = (site for archive in _ARCHIVES for site in sorted((folder / archive).iterdir()) if site.is_dir())
    return [site for site in sites if zlib.crc32(site.name.encode()) % 3 == 0 and _business(site.name) not in fitted]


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
