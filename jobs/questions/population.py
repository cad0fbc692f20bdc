"""What a sample is drawn from: each site's policy as it stood in some period, with the verdict on one label."""

import json
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from smallprint.conf.errors import InputError
from smallprint.conf.rules import QUESTIONS, Laws, Rule, Rules
from smallprint.conf.settings import fingerprint
from smallprint.jobs.report.sites import Sites
from smallprint.jobs.report.standings import standings_by_law
from smallprint.jobs.report.trend_charts import Calendar
from smallprint.lake.lake import Lake
from smallprint.udfs.judge.verdicts import DISCLOSED, VERDICTS
from smallprint.udfs.questions.intervals import Flags, Numbers

ALL, LATEST = "all", "latest"


class Population:
    """The standings that were assessed for a label in the chosen periods, counted as `trends` counts them.

    `sites`, `days`, `ids` and `found` have an entry for each row, which is one standing. `stands` has the shape
    (rows, periods), and says in which of `periods` each counts.
    """

    def __init__(self, lake: Lake, label: str, law: str | None, periods: Collection[str]) -> None:
        if not lake.findings_are_current:
            raise InputError(
                f"The findings are missing or out of date. Run `smallprint audit {lake.storage.location}` first."
            )
        self.rules, self.rule = _rule_for(lake, label, law)
        self._sites, self._calendar = Sites.of(lake), Calendar.of(lake)
        known = [*self._calendar.names, LATEST]
        if unknown := set(periods) - {ALL, *known}:
            span = "".join(f", or one from {names[0]} to {names[-1]}" for names in [self._calendar.names] if names)
            raise InputError(f"The lake has no period {min(unknown)!r}. Give {ALL} or {LATEST}{span}.")
        self.periods = [each for each in known if each in periods or ALL in periods]
        ((_, standings),) = standings_by_law(lake, self._sites, Laws(laws=(self.rules,)))
        is_latest = np.diff(standings["site"].to_numpy(), append=-1) != 0
        self._rows = self._calendar.with_spans(standings, self._sites).append_column(LATEST, [is_latest])
        place = self.rules.rules.index(self.rule)
        verdicts = np.array([VERDICTS[int(digits[place])] for digits in standings["verdicts"].to_pylist()], str)
        stands = np.column_stack([self._stands_in(each) for each in self.periods])
        counts = stands.any(axis=1)
        kept = counts & (verdicts != "not_assessed")
        self.stands = stands[kept]
        self.out_of_period, self.unassessed = int((~counts).sum()), int(counts.sum() - kept.sum())
        self._rows, self.found = self._rows.filter(kept), np.isin(verdicts[kept], DISCLOSED)
        if not len(self.found):
            raise InputError(f"No policy of the lake was assessed for {label}, so there is nothing to draw from.")
        self.sites = self._sites.names.take(self._rows["site"]).to_pylist()
        self.days = self._rows["day"].to_pylist()

    @cached_property
    def ids(self) -> list[str]:
        """A stable id for each row. It starts with a letter, so that no spreadsheet takes it for a number."""
        return ["s" + fingerprint(*each, length=12) for each in zip(self.sites, self.days, strict=True)]

    def turns(self, seed: int, rates: Numbers | float) -> Numbers:
        """Return when each row is drawn, in a seeded race in which a higher rate tends to come sooner.

        A row's luck depends on its id alone, so labels draw much the same policies, and so does a lake that has grown.
        """
        luck = np.array([int(fingerprint(seed, each, length=12), 16) for each in self.ids]) / 16**12
        return -np.log1p(-luck) / rates

    def documents(self, row: int) -> pa.Table:
        """Return the documents to read for a row: that day's, and earlier pages on which its verdicts rest."""
        (standing,) = self._rows.slice(row, 1).to_pylist()
        start, end = self._sites.starts[standing["site"] : standing["site"] + 2]
        of_site = self._sites.documents.slice(start, end - start)
        places = [
            place
            for place, each in enumerate(of_site.select(["captured_at", "status"]).to_pylist())
            if place in standing["documents"] or (each["captured_at"], each["status"]) == (standing["day"], "ok")
        ]
        return of_site.take(places)

    def dimensions(self) -> Iterator[tuple[str, list[str], NDArray[np.intp]]]:
        """Yield `all` and each dimension that tells rows apart, with its values and each row's place among them."""
        distinct, of_rows = np.unique(self._rows["groups"].fill_null("{}").to_numpy(), return_inverse=True)
        groups = list(map(json.loads, distinct))
        yield ALL, [""], np.zeros(len(of_rows), np.intp)
        for dimension in sorted({name for each in groups for name in each}):
            values, places = np.unique([each.get(dimension, "(none)") for each in groups], return_inverse=True)
            if len(values) > 1:
                yield dimension, values.tolist(), places[of_rows]

    def _stands_in(self, period: str) -> Flags:
        """Return for each row whether it is the one that counts for its site in the period."""
        if period == LATEST:
            return self._rows[LATEST].to_numpy()
        number = self._calendar.names.index(period)
        return (self._rows["first"].to_numpy() <= number) & (number < self._rows["end"].to_numpy())


def _rule_for(lake: Lake, label: str, law: str | None) -> tuple[Rules, Rule]:
    """Return the law and rule that judge a label: the questions' own, else `law`, else the first that asks for it."""
    laws = sorted(lake.manifest.laws, key=lambda rules: rules.law != QUESTIONS)
    for rules in laws:
        for rule in rules.rules:
            if rule.mandate.casefold() == label.casefold() and law in (None, rules.law):
                return rules, rule
    if label in lake.manifest.labels:
        where = f"the law {law!r}" if law else "any law"
        raise InputError(
            f"The last audit did not judge {label} under {where}. Run `smallprint audit {lake.storage.location} "
            "--rules LAW` with one that asks for it; `smallprint rules LAW` lists what a law asks for."
        )
    raise InputError(f"The lake has no label {label!r}. It has: {', '.join(lake.manifest.laws.mandates)}.")
