"""All that the history of one site yields, under all the laws of an audit."""

from collections.abc import Sequence
from datetime import date

from smallprint.conf.history import History
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.lineage import handovers, series_of
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.revisions import revisions_of
from smallprint.udfs.history.standings import Standing, english_first, timeline


class SiteHistory:
    def __init__(self, name: str, captures: Sequence[Capture], mandates: Mandates, history: History) -> None:
        self._captures, self.mandates = captures, mandates
        by_series = series_of(captures, history.standing_days)
        self.timelines = {area: timeline(by_series, area, history.standing_days) for area in mandates.by_area}
        """By area, since each has its own edition. They are empty for a site with no dated capture."""
        compared = [*by_series, *handovers(by_series)]
        found = [revision for series in compared for revision in revisions_of(series, mandates)]
        found.sort(key=lambda revision: revision.after.day or date.min)
        # Two archives may each have seen the same revision on the same day.
        self.revisions = list({each.gist(): each for each in found}.values())
        self.changes = [change for revision in self.revisions for change in revision.changes]
        """In order of date."""
        self.names = list(dict.fromkeys([name, *filter(None, (capture.given_site for capture in captures))]))
        """Its own, and those that its documents came under."""

    def standings(self, area: str | None) -> list[Standing]:
        """A site that has no dated documents has one standing, of its undated ones in one language."""
        if self.timelines[area]:
            return self.timelines[area]
        for_area = [capture for capture in self._captures if capture.is_for(area)] or self._captures
        language = min((capture.language for capture in for_area), key=english_first)
        return [Standing(None, [capture for capture in for_area if capture.language == language])]

    def latest(self, area: str | None) -> Standing:
        return self.standings(area)[-1]
