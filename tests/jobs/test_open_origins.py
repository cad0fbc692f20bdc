"""The small models that serve every model learn only from pages whose terms allow any use."""

import pytest

from smallprint.jobs.datasets.open_data import is_open
from smallprint.jobs.datasets.our_labels import LABELS, listed
from smallprint.jobs.datasets.splits import json_lines, write_json_lines
from smallprint.jobs.train import common, questions


def test_their_labels_name_only_open_pages():
    of_ordinary = {row["file"]: row["origin"] for row in json_lines(LABELS / "ordinary.jsonl")}
    origins = [
        *(row["origin"] for row in json_lines(LABELS / "stances.jsonl")[1:]),
        *(
            row["origin"]
            for name in ("gate", "links", "scopes", "parties")
            for row in json_lines(LABELS / f"{name}.jsonl")
        ),
        *(origin for row in json_lines(LABELS / "edits.jsonl") for origin in row["origins"]),
        *(row["path"] for row in listed("samples/audience.csv")),
        *(of_ordinary[row["file"]] for row in json_lines(LABELS / "questions" / "training-passages.jsonl")),
    ]
    assert len(origins) > 2000
    assert [origin for origin in origins if not is_open(origin)] == []


@pytest.fixture
def mixed_data(tmp_path):
    """A data folder whose `ordinary` has a page of each corpus. Each page's text is its origin."""
    origins = ["history/tosback/shop.example/2019-01-01.txt", "web/policies/shop.txt", "c3pa/Htmls/DB/1.html"]
    (tmp_path / "ordinary" / "pages").mkdir(parents=True)
    (tmp_path / "labels").symlink_to(LABELS)
    rows = [{"file": f"pages/{at}.txt", "origin": origin, "labels": {}} for at, origin in enumerate(origins)]
    for row in rows:
        (tmp_path / "ordinary" / row["file"]).write_text(row["origin"])
    for split in ("train", "dev", "test"):
        write_json_lines(tmp_path / "ordinary" / f"{split}.jsonl", rows)
    return tmp_path


def test_their_training_leaves_out_the_other_pages_of_a_mixed_set(mixed_data, monkeypatch):
    given = {}
    fit_gate, fit_dates = common.fit_gate, common.fit_dates
    monkeypatch.setattr(common, "fit_gate", lambda pages: fit_gate(given.setdefault("gate", pages)))
    monkeypatch.setattr(common, "fit_dates", lambda texts, labels: fit_dates(given.setdefault("dates", texts), labels))
    assert common.train_common(mixed_data, mixed_data / "out") == ["gate.npz", "dates.npz"]
    of_gate = [line for page in given["gate"] for line in page.lines if line.endswith((".txt", ".html"))]
    of_dates = [text.name for text in given["dates"] if text.source != "written"]
    of_questions = [text.name for text in questions._policies(mixed_data)]
    assert of_gate == of_dates == of_questions == ["history/tosback/shop.example/2019-01-01.txt"]
