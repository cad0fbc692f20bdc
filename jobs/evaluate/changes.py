"""Scores firm changes and the ranking of edits against the labelled samples."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from smallprint.jobs.datasets.our_labels import listed
from smallprint.udfs.compare.edits import passage_key
from smallprint.udfs.history.revisions import Revision
from smallprint.udfs.history.site import SiteHistory

FIRST_EDITS = 8
_KEY = ("site", "after", "subject", "change", "direction")


class ChangeScores:
    """Counts, site by site, how the samples' changes are reported."""

    def __init__(self) -> None:
        self._labels = {tuple(row[name] for name in _KEY): row["model_label"] for row in listed("samples/changes.csv")}
        self._that_matter = listed("samples/edits.csv")
        self._is_firm: dict[tuple[str, ...], bool] = {}
        self._ranks: list[int | None] = []

    def add(self, site: str, history: SiteHistory) -> None:
        """Count a site's changes. Each counts once, however many laws it stands under."""
        for change in history.changes:
            key = site, str(change.after.day), change.subject, change.kind, change.direction
            self._is_firm[key] = self._is_firm.get(key) or not change.doubt
        by_day = {str(revision.after.day): revision for revision in history.revisions}
        for row in self._that_matter:
            if row["site"] == site:
                revision, passages = by_day.get(row["after"]), row["passages"].split()
                ranks = (rank for rank, key in _ranked_passages(revision) if key in passages) if revision else iter(())
                self._ranks.append(next(ranks, None))

    def figures(self) -> dict[str, Any]:
        """Return the counts. Only a firm change that the sample has is counted as real or not."""
        firm = [key for key, is_firm in self._is_firm.items() if is_firm]
        labelled = Counter(key[3] for key in firm if key in self._labels)
        real = Counter(key[3] for key in firm if self._labels.get(key) == "real")
        ranks = list(filter(None, self._ranks))
        return {
            "changes_that_matter": len(self._ranks),
            "among_the_edits": len(ranks),
            "among_the_first_eight_edits": sum(rank <= FIRST_EDITS for rank in ranks),
            "firm_changes": len(firm),
            "changes_with_a_doubt": len(self._is_firm) - len(firm),
            "firm_changes_labelled": labelled.total(),
            "firm_changes_real": real.total(),
            **{
                f"{kind}_{name}": counts[kind]
                for kind in sorted(labelled)
                for name, counts in (("labelled", labelled), ("real", real))
            },
        }


def _ranked_passages(revision: Revision) -> Iterator[tuple[int, str]]:
    """Yield the key of each passage of each edit, after the edit's rank."""
    for rank, (edit, page) in enumerate(revision.edits, 1):
        alignment = page.old.aligned_with(page.new)
        pairs = [*((at, None) for at in edit.before_positions), *((None, at) for at in edit.after_positions)]
        yield from ((rank, passage_key(alignment, pair)) for pair in pairs)
