"""Brings findings and the report back in step after upkeep, with the settings that they had."""

import msgspec

from smallprint.jobs.audit.job import audit
from smallprint.jobs.report.files import PAGE
from smallprint.jobs.report.job import report
from smallprint.jobs.runtime.engines import Engines
from smallprint.lake.lake import Lake
from smallprint.lake.writer import LakeWriter


def has_report(lake: Lake) -> bool:
    return lake.storage.size(PAGE) is not None


def refresh(lake: LakeWriter, engines: Engines, *, with_report: bool) -> None:
    """Audit again with the last audit's settings, and write the report if `with_report`."""
    manifest = lake.manifest
    history = manifest.history if manifest.panel_is_given else msgspec.structs.replace(manifest.history, panel=None)
    audit(lake, manifest.laws, history, engines)
    if with_report:
        report(lake)
