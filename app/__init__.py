"""Reads privacy policies at scale and says, with the evidence, what each one discloses."""

from smallprint.api import annotate, audit, check, clean, export, open_lake, report, scan, status
from smallprint.conf.errors import SmallprintError

__all__ = ["SmallprintError", "annotate", "audit", "check", "clean", "export", "open_lake", "report", "scan", "status"]
