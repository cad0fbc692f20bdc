"""Writes the report: one page, the data that it loads on demand, case files, and the main tables as CSV."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import InputError
from smallprint.jobs.report import latest, lists, overview
from smallprint.jobs.report.files import CASES, PAGE, TABLES, case_files, require_replaceable
from smallprint.jobs.report.page import link_page, page
from smallprint.jobs.report.parts import PartFiles, Parts
from smallprint.jobs.report.redaction import redacted
from smallprint.jobs.report.sites import Sites, file_name, write_documents
from smallprint.jobs.report.standings import latest_texts, standings_by_law
from smallprint.jobs.report.trend_charts import Calendar, intervals, topic_trends
from smallprint.jobs.runtime.progress import say
from smallprint.jobs.sheets.export import export
from smallprint.lake.lake import Lake
from smallprint.lake.outputs import Output
from smallprint.lake.schemas import LEADS, LEFT_OUT
from smallprint.udfs.clean.sites import known_as, site_key
from smallprint.udfs.history.mandates import area_of

_HTML = "text/html; charset=utf-8"
_NAMED_WITHOUT_SCRIPT = 20


def report(lake: Lake, chosen: Sequence[str] = ()) -> str:
    """Write the report, and return where its page is. Each site of `chosen` also gets a case file."""
    if not lake.findings_are_current or not lake.manifest.rules:
        raise InputError(
            f"The findings are missing or out of date. Run `smallprint audit {lake.storage.location}` first."
        )
    require_replaceable(lake)
    sites, calendar = Sites.of(lake), Calendar.of(lake)
    with PartFiles(lake.storage) as parts:
        parts.add_list("intervals", intervals(lake))
        about = _write_parts(lake, parts, sites, calendar) | {"lake": overview.about_lake(lake, calendar)}
        for topic, rows in topic_trends(lake):
            parts.add_list(f"topics/{topic}", rows)
    Output(lake.storage, PAGE).write(page(about, parts.inline, _first_sites(lake, sites)), media_type=_HTML)
    parts.delete_unused()
    _write_cases(lake, sites, calendar, chosen)
    for table, name in TABLES.items():
        export(lake, table, lake.storage.url(name), change=lambda rows: redacted(sites.with_public_names(rows)))
    return lake.storage.url(PAGE)


def _write_parts(lake: Lake, parts: Parts, sites: Sites, calendar: Calendar) -> dict[str, Any]:
    """Add all data of these sites to `parts`, and return what the script needs to find and explain it.

    Lists are added in the order in which a reader needs them, since only the first fit into the page itself.
    """
    parts.add_list("sites", sites.table())
    parts.add_list("statuses", sites.statuses())
    left_out = lake.read(LEFT_OUT, ["site", "law", "reason", "captured_at", "detail"])
    of_laws = {
        "leads": lists.leads(lake, parts, sites),
        "changes": lists.changes(lake, parts, sites),
        "omitted": left_out.set_column(0, "site", sites.numbers(left_out["site"])).drop_null().sort_by("site"),
    }
    if sites.is_whole:
        parts.add_list("first", lists.first_leads(of_laws["leads"]))
        us_laws = [rules.law for rules in lake.manifest.laws if area_of(rules) == "us"]
        parts.add_list("worse", lists.worsenings(of_laws["changes"], of_laws["omitted"], us_laws, calendar.last_day))
    parts.add_list("reviews", lists.reviews(lake, sites))
    texts_by_area: dict[str | None, pa.Table] = {}
    for rules, standings in standings_by_law(lake, sites, lake.manifest.laws):
        spans = calendar.with_spans(standings, sites)
        if not sites.is_whole:  # Groups are the user's own columns and folders, which a case file does not show.
            spans = spans.drop_columns("groups").append_column("groups", pa.nulls(len(spans), pa.string()))
        parts.add_list(f"standings/{rules.law}", spans)
        for name, rows in of_laws.items():
            parts.add_list(f"{name}/{rules.law}", rows.filter(pc.field("law") == rules.law))
        # The laws of one area go by the same edition of a policy.
        texts = texts_by_area.setdefault(area_of(rules), latest_texts(standings, sites))
        parts.add_list(f"concerns/{rules.law}", latest.concerns(lake, rules, texts))
    for area, texts in texts_by_area.items() if sites.is_whole else ():
        for name, rows in latest.lists_of_area(lake, texts):
            parts.add_list(f"{name}/{area or ''}", rows)
    found = {"parts": parts.names, "hasSharing": latest.has_sharing(lake)} | write_documents(lake, parts, sites)
    return overview.about_method(lake.manifest) | found


def _first_sites(lake: Lake, sites: Sites) -> list[str]:
    """Return the names of the top-ranked sites, which a browser without JavaScript shows."""
    leads = lake.read(LEADS, ["rank", "site"]).filter(pc.field("rank") <= _NAMED_WITHOUT_SCRIPT)
    names = sites.with_public_names(leads).sort_by("rank")["site"].to_pylist()
    names += sites.public_names[:_NAMED_WITHOUT_SCRIPT].to_pylist()
    return list(dict.fromkeys(names))[:_NAMED_WITHOUT_SCRIPT]


def _write_cases(lake: Lake, sites: Sites, calendar: Calendar, chosen: Sequence[str]) -> None:
    """Write the chosen sites' case files. An earlier one would be out of date, so unless edited it becomes a link."""
    earlier = set(case_files(lake))
    wanted = {site_key(known_as(name, lake.manifest.history.aliases) or ""): name for name in chosen}
    unknown = dict(wanted)
    for site, public_name in zip(sites.names.to_pylist(), sites.public_names.to_pylist(), strict=True):
        if not (unknown or earlier):
            break
        case = Output(lake.storage, f"{CASES}/{file_name(public_name)}")
        if keys := wanted.keys() & {site_key(site), site_key(public_name)}:
            parts = Parts()
            about = _write_parts(lake, parts, sites.only(site), calendar) | {"lake": None}
            case.write(page(about, parts.inline, [public_name]), media_type=_HTML)
            say(f"report: the case file of {site} is {case.url}")
            unknown = {key: name for key, name in unknown.items() if key not in keys}
        elif case.name in earlier and case.is_replaceable():
            case.write(link_page(public_name), media_type=_HTML)
        earlier.discard(case.name)
    for name in earlier:
        Output(lake.storage, name).delete()
    if unknown:
        say(f"report: the lake has no site {', '.join(map(repr, unknown.values()))}, so no case file")
