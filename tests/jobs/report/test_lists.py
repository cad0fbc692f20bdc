from datetime import date

import pyarrow as pa

from smallprint.jobs.report.lists import worsenings
from smallprint.udfs.leads.failures import FAILED


def change(site, law="ccpa", audience="us", gravity=1, year=2025):
    named = dict.fromkeys(("mandate", "subject", "change", "summary"), str(gravity))
    days = {"before": date(2020, 1, 1), "after": date(year, 6, 1)}
    return named | days | {"site": site, "law": law, "audience": audience, "gravity": gravity}


def test_what_got_worse_is_recent_and_grave_first_and_under_a_law_that_bears_on_it():
    shown = [change(0, gravity=5), change(1, "gdpr", "non_us", 3), change(2), change(3, gravity=9, year=2022)]
    hidden = [change(4, audience="non_us"), change(5), change(6, gravity=0)]
    omitted = pa.table({"site": [5, 2], "law": ["ccpa", "ccpa"], "reason": ["a government site", FAILED]})
    rows = pa.Table.from_pylist([*hidden, *reversed(shown), change(0), change(0, "gdpr")])
    found = worsenings(rows, omitted, ["ccpa"], date(2025, 12, 1))
    assert (found["site"].to_pylist(), found["changes"].to_pylist()) == ([0, 1, 2, 3], [2, 1, 1, 1])
