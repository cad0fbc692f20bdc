"""Who gets which data, and where a policy contradicts itself, in a terminal."""

from collections import defaultdict
from typing import Any

from smallprint.cli.terminal import line, shortened, table
from smallprint.jobs.check.result import CheckResult


def show_contradictions(result: CheckResult) -> None:
    """Print each denial that the same policy contradicts, beside the admission."""
    found, segments = result["contradictions"], result["segments"]
    if found:
        line("")
        line(f"Possible contradictions ({len(found)}). Read both passages in their place.")
    for number, each in enumerate(found, 1):
        line(f"{number:>2}. Whether it does {each['act']} {_data(each['about'])}")
        line(f'    Denies: "{shortened(segments[each["denial"]]["text"])}"')
        line(f'    Admits: "{shortened(segments[each["admission"]]["text"])}"')


def show_sharing(result: CheckResult) -> None:
    """Print a table of who gets which data, with a row for each kind of receiver and stance."""
    grouped: dict[tuple[str, str, bool], list[dict[str, Any]]] = defaultdict(list)
    for row in result["sharing"]:
        grouped[row["receiver_kind"], row["stance"], row["purpose"] == "sale"].append(row)
    rows = [
        (kind.replace("_", " "), stance, _categories(found), _listed(found, "purpose"))
        for (kind, stance, _), found in sorted(grouped.items())
    ]
    if rows:
        line("")
        line("Who gets which data (--json has the evidence):")
        table(("Receiver", "Stance", "Data", "Purpose"), rows)
    if any("*" in data for _, _, data, _ in rows):
        line('* Read from a reference to another sentence, such as "this information" or "these companies".')


def _categories(rows: list[dict[str, Any]]) -> str:
    """Join the rows' categories, with a star on each that rests only on a reference."""
    direct = {row["category"] for row in rows if not row["by_reference"]}
    return _listed([{"name": row["category"] + "*" * (row["category"] not in direct)} for row in rows], "name")


def show_third_parties(result: CheckResult) -> None:
    """Print a table of the companies and products that the policy names as getting data."""
    rows = [
        (row["name"], row["company"], _listed([row], "kind"), ", ".join(row["categories"]).replace("_", " "))
        for row in result["third_parties"]
    ]
    if rows:
        line("")
        line("Named third parties (--json has the evidence):")
        table(("Name", "Company", "Kind", "Data"), rows)


def _data(category: str) -> str:
    """Return a category's id as words, such as "commercial information"."""
    return f"{category.replace('_', ' ')} information" if category != "identifiers" else category


def _listed(rows: list[dict[str, Any]], column: str) -> str:
    """Join the distinct values of a column, as words."""
    return ", ".join(sorted({row[column] for row in rows if row[column]})).replace("_", " ")
