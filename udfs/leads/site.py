"""The leads of one site under all the laws of an audit, or why it gets none."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import urlsplit

from smallprint.conf.history import History
from smallprint.conf.rules import QUESTIONS
from smallprint.udfs.clean.sites import site_key
from smallprint.udfs.history.site import SiteHistory
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.leads import gaps, practices
from smallprint.udfs.leads.case import Case
from smallprint.udfs.leads.lead import Lead
from smallprint.udfs.statements.statement import GOVERNMENT, SIDE_PAGE

FINDERS: tuple[Callable[[Case], Iterable[Lead]], ...] = (
    *(gaps.gaps, gaps.removals, gaps.stale_dates),
    *(practices.concerns, practices.contradictions, practices.withdrawn_promises, practices.worsened_terms),
)
"""A new kind of lead is one more function here."""
_GOVERNMENT_HOST = re.compile(
    r"\.(?:gov|mil|(?:gov|gouv|govt|gob|go|mil|gc)\.[a-z]{2}|europa\.eu|(?:state|k12|ci|co)\.[a-z]{2}\.us)$"
)


class SiteLeads:
    def __init__(self, site: SiteHistory, history: History) -> None:
        self._site, self._history = site, history
        self._areas = next(filter(None, (history.regions.get(site_key(name)) for name in site.names)), None)
        """Those that the user has put the site in, if any."""

    def left_out(self, area: str | None) -> str | None:
        """Return why the site gets no leads under the laws of an area, if it gets none."""
        standings = self._standings(area)
        latest = standings[-1] if standings else self._site.latest(area)
        if not self._history.covers(map(site_key, self._site.names)):
            return "not on the coverage list"
        addresses = filter(None, (*self._site.names, *(capture.url for capture in latest.captures)))
        if any(map(is_government_address, addresses)) or any(each.said(GOVERNMENT) for each in latest.captures):
            return "a government site"
        if self._areas and area and area not in self._areas:
            return "set to another region"
        if not self._areas and not latest.is_for(area):
            return "an edition for another region"
        if not standings:
            return "no general policy for consumers"
        return "read only in part" if latest.is_partial else None

    def __iter__(self) -> Iterator[Lead]:
        """Yield the most pressing lead on each subject of each law, since a reviewer's decision is kept by those."""
        for case in self._cases():
            leads = sorted((lead for find in FINDERS for lead in find(case)), key=lambda lead: lead.priority)
            yield from {lead.subject: lead for lead in leads}.values()

    def _cases(self) -> Iterator[Case]:
        mandates = self._site.mandates
        for area, asked in mandates.by_area.items():
            if self.left_out(area):
                continue
            standings = self._standings(area)
            edition = standings[-1].is_for(area)
            standings = [each for each in standings if each.is_for(area) == edition]
            changes = [
                each for each in self._site.changes if each.after.is_for(area) == edition and _is_general(each.after)
            ]
            for law in dict.fromkeys(each.law for each in asked if each.law != QUESTIONS):
                under_law = [each for each in changes if each.law == law]
                yield Case(standings, list(mandates.by_law[law].values()), under_law, is_placed=bool(self._areas))

    def _standings(self, area: str | None) -> Sequence[Standing]:
        return list(filter(_is_general, self._site.standings(area)))


def _is_general(standing: Standing) -> bool:
    """Return whether some page of a standing is, by its name and its title, for the site's consumers at large."""
    return not standing.is_side_page and not all(capture.said(SIDE_PAGE) for capture in standing.captures)


def is_government_address(address: str) -> bool:
    """Return whether a domain or URL is a government's, which privacy laws for businesses do not cover."""
    try:
        host = urlsplit(address if "//" in address else f"//{address}").hostname or ""
    except ValueError:
        return False
    return "." in host and bool(_GOVERNMENT_HOST.search(f".{host}"))
