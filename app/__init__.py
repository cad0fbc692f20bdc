"""Reads privacy policies at scale and says, with the evidence, what each one discloses."""

from smallprint.api.crawler import crawl
from smallprint.api.diffs import diff, diff_site
from smallprint.api.questions import estimate, mark, sample, search, unsure
from smallprint.api.stages import annotate, audit, clean, digest, export, open_lake, report, review, scan, status
from smallprint.api.texts import check, roles
from smallprint.api.upkeep import forget, repair
from smallprint.api.vectors import embed, neighbours
from smallprint.conf.errors import SmallprintError
from smallprint.jobs.check.result import CheckResult

__all__ = [
    "CheckResult",
    "SmallprintError",
    "annotate",
    "audit",
    "check",
    "clean",
    "crawl",
    "diff",
    "diff_site",
    "digest",
    "embed",
    "estimate",
    "export",
    "forget",
    "mark",
    "neighbours",
    "open_lake",
    "repair",
    "report",
    "review",
    "roles",
    "sample",
    "scan",
    "search",
    "status",
    "unsure",
]
