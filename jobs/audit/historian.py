"""The work of an audit's second pass: the history and the leads of each site."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import msgspec

from smallprint.conf.history import History
from smallprint.conf.rules import QUESTIONS
from smallprint.jobs.audit.handover import capture_of
from smallprint.jobs.audit.shards import TableRows
from smallprint.jobs.runtime.frames import Row
from smallprint.lake.row_writer import Block
from smallprint.lake.schemas import CHANGES, LEADS, LEFT_OUT, STANDINGS, TIMELINES
from smallprint.lake.schemas.history import EDITS, REVISIONS
from smallprint.lake.selecting import strings
from smallprint.lake.storage import Storage
from smallprint.lake.texts import TextGroup
from smallprint.udfs.history.mandates import BEST_FIRST, Mandate, Mandates
from smallprint.udfs.history.site import SiteHistory
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.history.trends import groups_of, moments_of
from smallprint.udfs.leads.decisions import Reviews, with_standing_decision
from smallprint.udfs.leads.ranking import weighed
from smallprint.udfs.leads.site import SiteLeads


@dataclass(frozen=True)
class Historian:
    """Turns a site's rows of `_judged` into its standings, changes and leads. The leads have no rank yet."""

    storage: Storage
    mandates: Mandates
    history: History
    reviews: Reviews
    origin: Row

    def __call__(self, sites: Sequence[list[Row]]) -> TableRows:
        """Yield each site's rows with their tables, and its timeline, from which trends are counted later."""
        by_area = self.mandates.by_area
        # A site's versions may lie in any number of row groups, so each group's wanted texts are kept to the end.
        text_ids = strings(row["text_id"] for judged in sites for row in judged)
        read_group = cache(partial(TextGroup, self.storage, only=text_ids))
        for judged in sites:
            first, captures = judged[0], [capture_of(row, read_group) for row in judged]
            # A document that names no site can still be a lead, under the name of its file.
            name = first["site"] or " ".join(filter(None, (captures[0].source, captures[0].member)))
            site = SiteHistory(name, captures, self.mandates, self.history)
            yield from self._rows(site, {"site": name, **self.origin})
            moments = [
                (area, moments_of(timeline, by_area[area], self.history))
                for area, timeline in site.timelines.items()
                if first["site"] and timeline
            ]
            yield (
                TIMELINES,
                {"key": first["key"], "doc_id": first["doc_id"], "moments": msgspec.msgpack.encode(moments)},
            )

    def _rows(self, site: SiteHistory, key: Row) -> TableRows:
        """Yield one site's rows of the public tables. `key` has the columns that they all share."""
        leads = SiteLeads(site, self.history)
        for area, asked in self.mandates.by_area.items():
            yield from ((STANDINGS, block) for block in self._standings(site.standings(area), asked, key))
            if reason := leads.left_out(area):
                main = site.latest(area).main
                left_out = key | {"reason": reason, "doc_id": main.doc_id, "captured_at": main.captured_at}
                laws = dict.fromkeys(each.law for each in asked if each.law != QUESTIONS)
                yield from ((LEFT_OUT, left_out | {"law": law}) for law in laws)
        yield from ((CHANGES, key | change.row()) for change in site.changes)
        for revision in site.revisions:
            yield REVISIONS, key | revision.row()
            yield from ((EDITS, key | row) for row in revision.edit_rows())
        rows = [with_standing_decision(key | lead.row(), lead.capture, self.reviews) for lead in leads]
        yield from ((LEADS, row) for row in weighed(rows, self.reviews))

    def _standings(self, standings: Sequence[Standing], asked: Sequence[Mandate], key: Row) -> Iterator[Block]:
        """Yield a site's rows of `standings`, a block for each date."""
        for standing in standings:
            groups = msgspec.json.encode(groups_of(standing, self.history)).decode()
            codes, deciders, captures = standing.codes.tolist(), standing.deciders.tolist(), standing.captures
            yield Block(
                key | {"captured_at": standing.day, "latest": standing is standings[-1], "groups": groups},
                ("law", "mandate", "verdict", "doc_id"),
                [
                    (rules.law, rule.mandate, BEST_FIRST[codes[at]], captures[deciders[at]].doc_id)
                    for at, rules, rule, _ in asked
                ],
            )
