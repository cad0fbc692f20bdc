"""The commands that take a researcher from a search to a published share, in Python."""

from collections.abc import Sequence
from typing import Any

from smallprint.api.arguments import Inputs, Place, as_list
from smallprint.api.stages import open_lake
from smallprint.conf.errors import InputError


def search(lake: Place, text: str, *, count: int = 10) -> list[dict[str, Any]]:
    """Return the passages nearest in meaning to a text, each once however many policies repeat it.

    The first search of a lake builds its index.
    """
    from smallprint.jobs.questions.search import search

    return search(open_lake(lake), text, _at_least(1, count, "count"))


def unsure(lake: Place, question: str, to: Place, *, count: int = 60) -> int:
    """Write the passages that a question is least sure of as a sheet, and return how many."""
    from smallprint.jobs.questions.marking import export_unsure

    return export_unsure(open_lake(lake), question, str(to), _at_least(1, count, "count"))


def mark(questions: Place, sheet: Place) -> int:
    """Add the answers in a sheet from `unsure` to the file of questions, and return how many were new."""
    from smallprint.jobs.questions.marking import add_marks

    return add_marks(questions, sheet)


def sample(
    lake: Place,
    label: str | Sequence[str],
    to: Place,
    *,
    count: int = 200,
    seed: int = 0,
    law: str | None = None,
    period: str = "all",
) -> int:
    """Write a sheet of `count` random policies for each label, with their texts beside it, and return how many rows."""
    from smallprint.jobs.questions.sample import export_sample

    count, seed = _at_least(1, count, "count"), _at_least(0, seed, "seed")
    if not (labels := [name for each in as_list(label) for name in str(each).replace(",", " ").split()]):
        raise InputError("Name at least one question or label to draw a sample for.")
    return export_sample(open_lake(lake), labels, str(to), count=count, seed=seed, law=law, period=str(period))


def estimate(
    lake: Place, sheets: Inputs, *, to: Place | None = None, between: tuple[str, str] | None = None, width: float = 0.1
) -> dict[str, Any]:
    """Estimate the share of sites that say something, correcting the model's errors by a marked sample.

    The result has `shares` by label, period and group, and `methods`. Under `labels`, each has its `precision`,
    `recall`, `agreement`, its `change` `between` two periods, and the `more_marks` that intervals of `width` need.
    A sole label's are at the top level too. `to` is a file for the shares.
    """
    from smallprint.jobs.questions.estimate import as_table, estimate
    from smallprint.jobs.sheets.export import write_rows

    if not isinstance(width, int | float) or not 0 < width <= 1:
        raise InputError(f"The width is a share above 0 and up to 1, such as 0.1, not {width!r}.")
    if between and (isinstance(between, str) or len(between) != 2):
        raise InputError(f"A change is between two periods, such as ('2023', '2025'), not {between!r}.")
    result = estimate(open_lake(lake), as_list(sheets), between=list(map(str, between or ())), width=width)
    if to:
        write_rows(str(to), as_table(result["shares"]))
    return result


def _at_least(least: int, number: int, name: str) -> int:
    if not isinstance(number, int) or number < least:
        raise InputError(f"The {name} is a whole number from {least} up, not {number!r}.")
    return number
