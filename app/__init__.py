"""Reads privacy policies at scale and says, with the evidence, what each one discloses."""

from smallprint.api import annotate, audit, clean, export, open_lake, report, review, scan, status
from smallprint.api_crawl import crawl
from smallprint.api_texts import check, diff, diff_site, roles
from smallprint.api_vectors import embed, neighbours
from smallprint.conf.errors import SmallprintError

__all__ = [
    "SmallprintError",
    "annotate",
    "audit",
    "check",
    "clean",
    "crawl",
    "diff",
    "diff_site",
    "embed",
    "export",
    "neighbours",
    "open_lake",
    "report",
    "review",
    "roles",
    "scan",
    "status",
]
