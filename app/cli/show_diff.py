"""Two versions of a policy, as a person reads them in a terminal."""

from collections.abc import Iterable
from typing import Any

from smallprint.cli.terminal import CAVEAT, line, shortened, table
from smallprint.conf.history import WORSE
from smallprint.udfs.judge.verdicts import DISCLOSED

Row = dict[str, Any]
_LAWS_NAMED = 3


def show_diff(result: Row) -> None:
    """Print a result of `diff`: the changed disclosures and practices, any doubts, and the edits."""
    for name in ("before", "after"):
        side = result[name]
        line(
            f"{name.capitalize()}: {side['source']}. Captured: {side['captured_at'] or 'no date'}. "
            f"Last updated: {side['last_updated'] or 'no date found'}."
        )
    if result["caution"]:
        line(result["caution"])
    else:
        _show_disclosures(result["mandates"])
    for row, _ in _once(result["practices"], ("summary",)):
        line(f"{row['summary']} ({row['change']}).")
        _show_sides(row)
    changes = result["mandates"] + result["practices"]
    for doubt in dict.fromkeys(row["doubt"] for row in changes if row["doubt"]):
        doubted = dict.fromkeys(row.get("subject") or row["mandate"] for row in changes if row["doubt"] == doubt)
        line(f"Doubt about {', '.join(doubted)}: {doubt}.")
    if result["worse"]:
        line(f"Worse for the consumer: {', '.join(result['worse'])}.")
    _show_edits(result)
    line(CAVEAT)


def _show_sides(row: Row) -> None:
    line(f"  Before: {row['before_text'] or 'nothing on it'}")
    line(f"  After: {row['after_text'] or 'nothing on it'}")


def _show_edits(result: Row) -> None:
    """Print the edits, the weightiest first, and then the other sentences that differ."""
    for edit in result["edits"]:
        line(f"Edit: {edit['kind'].replace('_', ' ')}, weight {edit['weight']:.2f}")
        for sign, name in (("-", "before_text"), ("+", "after_text")):
            if edit[name]:
                line(f"{sign} {edit[name]}")
    others = []
    for sign, name, side in (("-", "removed", "before_text"), ("+", "added", "after_text")):
        shown = "\n".join(edit[side] or "" for edit in result["edits"])
        others += [f"{sign} {text}" for text in result[name] if text not in shown]
    if others and not result["caution"]:
        line("Other sentences that differ:")
    for text in others:
        line(text)


def _show_disclosures(mandates: list[Row]) -> None:
    """Print a table of the disclosures whose verdict changed."""
    flipped = [row for row in mandates if row["change"] or (row["before"] in DISCLOSED) != (row["after"] in DISCLOSED)]
    if not flipped:
        line("No disclosure was gained or lost.")
        return
    has_several = len({row["law"] for row in mandates}) > 1
    rows = [
        (
            f"{row['mandate']:<3} {row['title']}",
            *([_named(laws)] if has_several else []),
            row["before"],
            row["after"],
            row["change"] or "no edit explains the new verdict",
            shortened(row["after_text" if row["change"] in ("added", "refused") else "before_text"] or ""),
        )
        for row, laws in _once(flipped, ("mandate", "before", "after", "change"))
    ]
    table(("Mandate", *(["Laws"] if has_several else []), "Before", "After", "Change", "Passage"), rows)
    for row, _ in _once((row for row in flipped if row["direction"] == WORSE and row["after_text"]), ("summary",)):
        line(f"{row['summary']}.")
        _show_sides(row)


def _once(rows: Iterable[Row], by: tuple[str, ...]) -> Iterable[tuple[Row, list[str]]]:
    """Return one row for each distinct value of the columns `by`, with the laws of all the rows that share it."""
    distinct: dict[tuple[str, ...], tuple[Row, list[str]]] = {}
    for row in rows:
        distinct.setdefault(tuple(row[name] for name in by), (row, []))[1].append(row["law"])
    return distinct.values()


def _named(laws: list[str]) -> str:
    """Join the first few laws' names, and count the rest."""
    more = len(laws) - _LAWS_NAMED
    return ", ".join(laws[:_LAWS_NAMED]) + (f" and {more} more" if more > 0 else "")
