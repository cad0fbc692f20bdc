"""What a result of `check` comes to, in words: what was examined, what was found, and what the policy's terms are."""

from collections.abc import Iterator, Sequence

from smallprint.conf.rules import Laws
from smallprint.jobs.check import todo
from smallprint.jobs.check.fixes import Raised
from smallprint.jobs.check.result import CheckResult, day_of
from smallprint.jobs.check.todo import Item, Quote


def summary(result: CheckResult, laws: Laws, listed: dict[str, list[Item]], concerns: Sequence[Raised]) -> list[str]:
    """Return three sentences: what was found, what was examined, and what was not. None says that all is well."""
    waived = sum(bool(each.waived) for each in concerns)
    found = f"{_counted(len(concerns) - waived, 'concern')} and {_counted(len(listed.get(todo.TO_FIX, ())), 'gap')}"
    left_open = sum(len(listed.get(heading, ())) for heading in (todo.ELSEWHERE, todo.IF_IT_APPLIES))
    others = {"left open": left_open, "waived": waived + len(listed.get(todo.WAIVED, ()))}
    more = "".join(f"; {count} {what}" for what, count in others.items() if count)
    unassessed = len(listed.get(todo.NOT_ASSESSED, ()))
    kinds = {case.concern for rules in laws for case in rules.concerns if case.is_in_force(day_of(result))}
    of_concern = "refused rights" if result["not_read"] else f"{_counted(len(kinds), 'kind')} of concern"
    examined = f"{_counted(len(laws.mandates) - unassessed, 'disclosure')} and {of_concern}"
    unchecked = len({each for rules in laws for each in rules.unchecked})
    unexamined = [
        *([f"{_counted(unassessed, 'disclosure')} that could not be assessed"] if unassessed else []),
        *([f"{_counted(unchecked, 'further demand')} of the law"] if unchecked else []),
        *([f"US laws, terms, flows and questions, since {result['not_read']}"] if result["not_read"] else []),
        "other unlawful wording",
        "whether each disclosure is complete and true",
        "the site's own links, forms and cookies",
    ]
    return [
        f"Found: {found}{more}. That is no proof that the rest is lawful.",
        f"Examined: the text, for {examined}, under {_counted(len(laws), 'law')}.",
        f"Not examined: {'; '.join(unexamined)}.",
    ]


def stated_terms(result: CheckResult, laws: Laws) -> Iterator[tuple[str, str, Quote]]:
    """Yield the title of each term that the policy states, its value in words, and its best passage."""
    for name, term in laws.terms.items():
        value, evidence = result["terms"][name]["value"], result["terms"][name]["evidence"]
        if evidence:
            shown = "; ".join(value) if isinstance(value, list) else "yes" if value is True else str(value)
            shown = shown.replace("_", " ") if any(clue.value for clue in term.clues) else shown
            yield term.title, shown, Quote("It says", evidence[0], result["segments"][evidence[0]]["text"])


def _counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' * (count > 1)}"
