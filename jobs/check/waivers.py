"""Applies a business's waivers to a result of `check`. A waiver lapses when the wording of its passages changes."""

from collections.abc import Sequence

from smallprint.conf.business import Waiver
from smallprint.conf.questions import wording
from smallprint.conf.settings import fingerprint
from smallprint.jobs.check.result import CheckedConcern, CheckedFinding, CheckResult
from smallprint.udfs.judge.verdicts import NOT_REQUIRED

_NOT_WAIVABLE = ("not_assessed", "not_in_force", NOT_REQUIRED)


def passage_keys(result: CheckResult) -> dict[str, str]:
    """Map the id of each label and concern to a short hash of the passages that it rests on, under all the laws."""
    positions: dict[str, set[int]] = {}
    for item, row in _waivable(result):
        nearest = row.get("nearest")
        positions.setdefault(item, set()).update(row["evidence"] or ([nearest] if isinstance(nearest, int) else []))
    return {
        item: fingerprint(sorted({wording(result["segments"][at]["text"]) for at in found}), length=8)
        for item, found in positions.items()
    }


def apply_waivers(result: CheckResult, waivers: Sequence[Waiver]) -> None:
    """Set `waived` to the reason on each finding and concern that a waiver covers, and list the waivers that lapsed."""
    keys = passage_keys(result) if waivers else {}
    reasons = {each.item: each.reason for each in waivers if keys.get(each.item) == each.passage.lower()}
    for item, row in _waivable(result):
        row["waived"] = reasons.get(item)
    result["lapsed_waivers"] = sorted({each.item for each in waivers}.intersection(keys) - reasons.keys())


def _waivable(result: CheckResult) -> list[tuple[str, CheckedFinding | CheckedConcern]]:
    findings = [(each["mandate"], each) for each in result["findings"] if each["verdict"] not in _NOT_WAIVABLE]
    return [*findings, *((each["concern"], each) for each in result["concerns"])]
