"""Sheets with a column `answer`, for a person to fill in."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from smallprint.conf.errors import InputError
from smallprint.jobs.sheets.reading import read_sheet
from smallprint.lake.outputs import Output

_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0"), False),
    **dict.fromkeys(("", "?", "-", "unsure", "skip")),
}


def check_new_sheet(to: str) -> None:
    """Raise, before any work, if a sheet to mark cannot be written to `to`."""
    if not to.lower().endswith((".xlsx", ".csv")):
        raise InputError(f"A sheet to mark is .xlsx or .csv, and {to} is neither.")
    Output.at(to).require_replaceable()


def answered_rows(sheet: str | Path, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str], bool]]:
    """Yield each answered row's place for use in a message, its cells, and whether the answer is yes."""
    for place, row in read_sheet(sheet, (*columns, "answer")):
        typed = row["answer"].casefold().strip(" .")
        if typed not in _ANSWERS:
            raise InputError(
                f"In {sheet}, {place} has the answer {row['answer']!r}. Give yes or no, or leave it empty."
            )
        if (answer := _ANSWERS[typed]) is not None:
            yield f"In {sheet}, {place}", row, answer
