"""Writes the lake beside this file. Run it with the release that first wrote format 2, and never with later code."""

import csv
import shutil
from pathlib import Path

import smallprint

HERE = Path(__file__).parent
WORK = Path("/tmp/released-two")  # The lake records the paths of its inputs.
EXAMPLES = HERE.parents[2] / "examples"
HOUSE_RULES = """
law = "house"
name = "House rules"
protects = "us-ca"
citation = "Handbook 1"
in_force_from = 2020-01-01
[[rules]]
mandate = "L5"
"""


def save(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_inputs(folder):
    """A table that is read rightly only with `--date-order dmy --column text=body`."""
    pages = [("Tidepool Inc", "01/09/2020", "2020-09-01.md"), ("tidepool.example", "01/09/2023", "2023-09-01.md")]
    rows = [(site, day, (EXAMPLES / "tidepool.example" / name).read_text(), "food") for site, day, name in pages]
    save(folder / "policies.csv", ("site", "date", "body", "sector"), *rows)


if __name__ == "__main__":
    WORK.mkdir()
    write_inputs(WORK)
    (WORK / "house.toml").write_text(HOUSE_RULES)
    save(WORK / "aliases.csv", ("alias", "site"), ("Tidepool Inc", "Tidepool"), ("tidepool.example", "Tidepool"))
    lake = smallprint.scan(
        WORK / "policies.csv",
        WORK / "lake",
        model="fast",
        tasks="mandates,flows",
        date_order="dmy",
        columns={"text": "body"},
        rules=["ccpa", "gdpr", WORK / "house.toml"],
        aliases=WORK / "aliases.csv",
        period="year",
        by="sector",
    )
    lead = lake.table("leads").sort_by("rank").to_pylist()[0]
    decided = (lead["site"], lead["law"], lead["mandate"], "dismissed", "Read twice")
    save(WORK / "leads.csv", ("site", "law", "mandate", "decision", "note"), decided)
    smallprint.review(WORK / "lake", WORK / "leads.csv")
    shutil.copytree(
        WORK / "lake", HERE / "lake", ignore=shutil.ignore_patterns("report", "_lock", "_lease", "_retired")
    )
    shutil.rmtree(WORK)
