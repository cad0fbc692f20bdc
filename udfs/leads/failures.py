"""Finds the sites whose latest captures could not be judged, so that none of them passes for clean."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from smallprint.udfs.history.pages import page_of

FAILED = "its latest captures failed"
"""The `reason` of such a site in `left_out`."""
_OTHER_DOCUMENT = ("not_policy", "not_english")
Row = dict[str, Any]


def latest_failures(documents: Sequence[Row]) -> list[Row]:
    """Return those of one site's documents that failed after the last one that was `ok`, in order of date.

    A page that never held the policy, such as the terms of use beside it, is no failure of the policy.
    """
    read = [each for each in documents if each["status"] == "ok"]
    failed = [each for each in documents if each["status"] != "ok"]
    if read:
        last_read = max(each["captured_at"] or date.min for each in read)
        failed = [each for each in failed if each["captured_at"] and each["captured_at"] > last_read]
        pages = set(map(_page, read if failed else ()))
        failed = [each for each in failed if each["status"] not in _OTHER_DOCUMENT or _page(each) in pages]
    return sorted(failed, key=lambda each: (each["captured_at"] or date.min, each["doc_id"]))


def _page(document: Row) -> str:
    return page_of(*(document[name] for name in ("location", "member", "url", "site", "captured_at")))
