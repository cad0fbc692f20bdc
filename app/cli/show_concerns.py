"""The concerns, terms and waivers of a result of `check`, in a terminal."""

from collections.abc import Sequence
from textwrap import wrap

from smallprint.cli.terminal import line, shortened, table
from smallprint.conf.rules import Laws
from smallprint.jobs.check import todo
from smallprint.jobs.check.fixes import Raised
from smallprint.jobs.check.result import CheckResult
from smallprint.jobs.check.summary import stated_terms
from smallprint.jobs.check.waivers import passage_keys

_MOST_CITED, _WIDTH = 4, 110


def show_concerns(concerns: Sequence[Raised]) -> None:
    """Print each concern that is not waived, with its passages, laws, exception and advice."""
    if concerns := [each for each in concerns if not each.waived]:
        line("")
        line(f"Concerns ({len(concerns)})")
    for number, each in enumerate(concerns, 1):
        line(f"{number:>2}. {each.rule.title} ({each.rule.concern})")
        for passage in each.passages:
            line(f'    {passage.caption}: "{shortened(passage.text)}"')
        others = ", ".join(row["law"] for row in each.rows[_MOST_CITED:])
        cited = "; ".join(each.cited[:_MOST_CITED]) + (others and f"; also {others}")
        for row in wrap(cited, _WIDTH, break_on_hyphens=False):
            line(f"    {row}")
        if each.rule.unfair_if:
            line(f"    No concern if {each.rule.unfair_if}.")
        if each.rule.advice:
            line(f"    To do: {each.rule.advice}")


def show_terms(result: CheckResult, laws: Laws) -> None:
    """Print a table of the terms that the policy states."""
    if rows := [(title, value) for title, value, _ in stated_terms(result, laws)]:
        line("")
        line(f"Terms that it states ({len(rows)}; --json has the evidence)")
        table(("Term", "Value"), rows)


def show_waivers(result: CheckResult, listed: dict[str, list[todo.Item]], concerns: Sequence[Raised]) -> None:
    """Print the waivers that hold and that lapsed, and the keys with which to waive what is open."""
    reasons = {each.rule.concern: each.waived for each in concerns}
    for heading in (todo.WAIVED, *todo.OPEN):
        reasons |= {item.worst.rule.mandate: item.worst.finding["waived"] for item in listed.get(heading, ())}
    if reasons:
        line("")
        line("Waivers (a waiver needs the item, its passage and a reason)")
        keys = passage_keys(result)
        lapsed = dict.fromkeys(result["lapsed_waivers"], "LAPSED: its passage has changed")
        rows = [
            (item, keys[item], f"waived: {why}" if why else lapsed.get(item, "open")) for item, why in reasons.items()
        ]
        table(("Item", "Passage", "State"), rows)
