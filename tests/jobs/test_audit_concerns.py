"""The tables `terms` and `concerns`, which must say what `check` says."""

from pathlib import Path

import smallprint

POLICY = (Path(__file__).parents[2] / "docs" / "samples" / "kettleworth.txt").read_text()


def test_a_lake_has_the_terms_and_concerns_of_check(engines, tmp_path):
    page = tmp_path / "in" / "kettleworth.example" / "2026-10-01.md"
    page.parent.mkdir(parents=True)
    page.write_text(POLICY.replace("email privacy@kettleworth.example", "[email us](mailto:dpo@kettleworth.example)"))
    options = {"model": "fast", "tasks": "mandates", "rules": "ccpa,us-va"}
    smallprint.scan(tmp_path / "in", tmp_path / "lake", **options)
    lake, (checked,) = smallprint.open_lake(tmp_path / "lake"), smallprint.check(page, **options)

    keys = ("law", "concern", "citation", "evidence", "quote")
    stored = lake.table("concerns", columns=list(keys)).to_pylist()
    assert len(stored) >= 3
    assert sorted(stored, key=str) == sorted(({key: row[key] for key in keys} for row in checked["concerns"]), key=str)
    terms = {(row["term"], row["value"], row["number"]) for row in lake.table("terms").to_pylist()}
    assert {term for term, _, _ in terms} == set(checked["terms"])
    assert terms >= {
        ("response_days", "120", 120),
        ("contacts", "dpo@kettleworth.example", None),
        ("dnt", "silent", None),
        ("placeholders", "false", None),
        ("refuses", None, None),
    }
