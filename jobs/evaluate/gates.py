"""How often the gates pass what they should, and stop what they should, on sites that were not used to tune them."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from smallprint.conf.settings import Reading
from smallprint.jobs.datasets.c3pa import C3pa
from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.our_labels import listed
from smallprint.udfs.clean.document import clean_record
from smallprint.udfs.clean.records.record import Record
from smallprint.udfs.evaluate.counts import ratio

_SAMPLED = {
    ("gates", "policy"): "policies in the sample",
    ("gates", "no_policy"): "pages in the sample that are no policy",
    ("gates", "other_language"): "pages in the sample in a language that is not read",
    ("gates-crawl", "policy"): "policies in the crawl",
    ("gates-crawl", "no_policy"): "pages in the crawl that are no policy",
}
_NOT_POLICIES = {
    "terms and other legal pages": "other-terms/*/*",
    "failed captures": "failed-captures/*/*",
}


def score_gates(data: Path) -> Iterator[dict[str, Any]]:
    """Yield a row of scores for each kind of page in `data`. `wrong` has the reason given for each misjudged page."""
    require_datasets(["c3pa", "web", "history", "pages"], data)
    for kind, paths, should_pass in _pages(data):
        read = {path: clean_record(Record(path.read_bytes(), name=path.name), Reading()) for path in paths}
        wrong = {
            path.relative_to(data).as_posix(): cleaned.reason or "passes"
            for path, cleaned in read.items()
            if (cleaned.status == "ok") != should_pass
        }
        if read:
            right = len(read) - len(wrong)
            counts = {"right": right, "of": len(read), "share": ratio(right, len(read))}
            yield {"pages": kind, "should": "pass" if should_pass else "stop", **counts, "wrong": wrong}


def _pages(data: Path) -> Iterator[tuple[str, list[Path], bool]]:
    c3pa = C3pa(data / "c3pa")
    yield "C3PA's dev and test pages", [c3pa.page(name) for name in (*c3pa.names("dev"), *c3pa.names("test"))], True
    for (sample, label), kind in _SAMPLED.items():
        paths = (data / row["path"] for row in listed(f"samples/{sample}.csv") if row["model_label"] == label)
        yield kind, list(filter(Path.is_file, paths)), label == "policy"
    yield "French policies", list(filter(_is_held_out, sorted((data / "pages").glob("mostly-french/*")))), True
    for kind, pattern in _NOT_POLICIES.items():
        # A policy about trackers is a part of a privacy policy, so neither answer is wrong.
        paths = (path for path in sorted((data / "pages").glob(pattern)) if path.parent.name != "trackers-policy")
        yield kind, list(filter(_is_held_out, paths)), False


def _is_held_out(page: Path) -> bool:
    """Return whether the page's site is in the half, by a hash of its name, that the gates were not tuned on."""
    name = re.sub(r"-\d+$", "", page.stem).lower().replace("_", "")
    return zlib.crc32(re.sub(r"^www-|[-.](com|org|net)$", "", name).encode()) % 2 == 1
