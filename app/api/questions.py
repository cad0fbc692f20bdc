"""The commands that take a researcher from a search to a published share, in Python."""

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
    lake: Place, label: str, to: Place, *, count: int = 200, seed: int = 0, law: str | None = None, period: str = "all"
) -> int:
    """Write a random sample of policies as a sheet, with their texts beside it, and return how many."""
    from smallprint.jobs.questions.sample import export_sample

    count, seed = _at_least(1, count, "count"), _at_least(0, seed, "seed")
    return export_sample(open_lake(lake), label, str(to), count=count, seed=seed, law=law, period=str(period))


def estimate(lake: Place, sheets: Inputs, *, to: Place | None = None) -> dict[str, Any]:
    """Estimate the share of sites that say something, correcting the model's errors by a marked sample.

    The result has `shares` by period and group, `precision`, `recall` and `methods`. `to` is a file for the shares.
    """
    from smallprint.jobs.questions.estimate import as_table, estimate
    from smallprint.jobs.sheets.export import write_rows

    result = estimate(open_lake(lake), as_list(sheets))
    if to:
        write_rows(str(to), as_table(result["shares"]))
    return result


def _at_least(least: int, number: int, name: str) -> int:
    if not isinstance(number, int) or number < least:
        raise InputError(f"The {name} is a whole number from {least} up, not {number!r}.")
    return number
