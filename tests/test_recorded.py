"""Each stage's output is the recorded one for as long as its id is the same.

After a change that is meant, raise the stage's version in `conf/versions.py` and record again:

    SMALLPRINT_RECORD=1 pytest tests/test_recorded.py

That refuses to record other output under the same id.
"""

import json
import os
from collections import defaultdict
from pathlib import Path

import pytest

import smallprint
from smallprint.conf.settings import fingerprint
from smallprint.lake.schemas import AUDITED, OUTPUT_OF
from smallprint.models.identity import basis_of
from smallprint.udfs.clean.identity import CLEANER
from tests.in_process import in_process  # noqa: F401
from tests.policies import EXAMPLES

RECORDED = Path(__file__).parent / "recorded"
CASES = Path(__file__).parent / "udfs" / "clean" / "cases"
FORMATS = [
    *("docx-text-box-lindby.docx", "struck-docx-quillwick.docx", "mhtml-rookmere.mhtml", "wacz-elmby.wacz"),
    *("pdf-two-columns-elmholt.pdf", "pdf-scanned-pages-gorsegarth.pdf", "warc-short-body-brackwick.warc"),
]
ANNOTATIONS = [table.name for tables in OUTPUT_OF.values() for table in tables]
NOT_OUTPUT = ("source", "location", "settings", "cleaner", "model", "rules", "decided_on", "revision")
"""These and the `doc_id`s follow from the checkout's path, or from the ids themselves."""
EXACT = {"tolerance": 0.002, "stray_share": 0}
QUANTIZED = {"tolerance": 0.05, "stray_share": 0.05}
"""Processors round an int8 encoder's sums differently, which moves scores and tips those near a threshold."""


def rows_of(lake, *tables):
    """Rows as lists of values that start with their table's name, and with long texts cut short."""

    def brief(value):
        if isinstance(value, str) and len(value) > 40:
            return f"{value[:24]}…{fingerprint(value, length=6)}"
        return round(value, 4) if isinstance(value, float) else value

    rows = [
        [table, *(brief(value) for name, value in row.items() if name not in NOT_OUTPUT and "doc_id" not in name)]
        for table in tables
        for row in lake.table(table).to_pylist()
    ]
    return sorted(json.loads(json.dumps(rows, default=str)), key=json.dumps)


def unmatched(recorded, rows, tolerance):
    """Return the rows of either side that have no equal on the other. Floats may differ by the tolerance."""

    def shape(row):
        return json.dumps([float.__name__ if isinstance(value, float) else value for value in row])

    def is_near(one, other):
        return all(abs(a - b) <= tolerance * max(1, abs(a)) for a, b in zip(one, other, strict=True) if a != b)

    waiting, new = defaultdict(list), []
    for row in recorded:
        waiting[shape(row)].append(row)
    for row in rows:
        if equal := next((each for each in waiting[shape(row)] if is_near(each, row)), None):
            waiting[shape(row)].remove(equal)
        else:
            new.append(("now", row))
    return [("was", row) for left in waiting.values() for row in left] + new


@pytest.fixture(scope="module")
def outputs(in_process, tmp_path_factory):  # noqa: F811
    """By name: the stage, the ids of all that the output rests on, its rows, and how closely they must agree."""
    folder = tmp_path_factory.mktemp("recorded")
    lake = smallprint.clean([CASES / name for name in FORMATS], folder / "formats")
    cleaned = rows_of(lake, "documents")
    lake = smallprint.clean(EXAMPLES, folder / "lake")
    found = {"clean": ("clean", [CLEANER], cleaned + rows_of(lake, "documents"), EXACT)}
    texts = fingerprint(sorted(lake.table("documents")["text_id"].drop_null().to_pylist()), length=8)
    for model in ("default", "fast"):  # Both ask the stance encoder.
        lake = smallprint.annotate(folder / "lake", model=model)
        found[f"annotate-{model}"] = "annotate", [texts, lake.manifest.model], rows_of(lake, *ANNOTATIONS), QUANTIZED

    lake = smallprint.audit(folder / "lake", rules="ccpa,us-va,gdpr", period="year")
    ids = [CLEANER, texts, lake.manifest.model, lake.manifest.rules, fingerprint(basis_of("audit"), length=8)]
    found["audit"] = "audit", ids, rows_of(lake, *(table.name for table in AUDITED)), QUANTIZED | {"stray_share": 0}

    lake = smallprint.annotate(folder / "lake", questions=RECORDED / "questions.toml")
    answers = [row for row in rows_of(lake, "disclosures") if {*lake.manifest.questions} & {*map(str, row)}]
    found["questions"] = "questions", [texts, *lake.manifest.question_models.values()], answers, QUANTIZED
    return found


@pytest.mark.parametrize("name", ["clean", "annotate-default", "annotate-fast", "questions", "audit"])
def test_output_changes_only_with_its_id(outputs, name):
    stage, ids, rows, closeness = outputs[name]
    file = RECORDED / f"{name}.jsonl"
    recorded_ids, *recorded = map(json.loads, file.read_text().splitlines()) if file.exists() else [None]
    assert rows
    if ids == recorded_ids:
        strays = unmatched(recorded, rows, closeness["tolerance"])
        assert len(strays) <= 2 * closeness["stray_share"] * len(recorded), (
            f"The output changed under the same id. Raise the version of {stage!r} in conf/versions.py. {strays[:6]}"
        )
    elif os.environ.get("SMALLPRINT_RECORD"):
        file.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in (ids, *rows)))
    else:
        pytest.fail("The ids have changed. Record again: SMALLPRINT_RECORD=1 pytest tests/test_recorded.py")


def test_the_comparison_allows_noise_and_nothing_else():
    recorded = [["t", "a", 0.5], ["t", "b", 0.9]]
    assert not unmatched(recorded, [["t", "b", 0.901], ["t", "a", 0.499]], 0.002)
    for other in ([["t", "a", 0.51]], [["t", "c", 0.5]], [], [["t", "a", 0.5]] * 2):
        assert unmatched(recorded, [*other, ["t", "b", 0.9]], 0.002)
