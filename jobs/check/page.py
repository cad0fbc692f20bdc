"""Results of `check` as a memo: what to fix, a table of the laws, and the policy with its evidence marked."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from smallprint.conf.errors import InputError
from smallprint.conf.label import Labels
from smallprint.conf.questions import Questions
from smallprint.conf.rules import SOURCED, Laws
from smallprint.jobs.check import todo
from smallprint.jobs.check.fixes import Raised, fixes, raised_concerns
from smallprint.jobs.check.result import CheckedInput, CheckResult, inputs_of
from smallprint.jobs.check.summary import stated_terms, summary
from smallprint.lake.outputs import Output
from smallprint.lake.sources import Source
from smallprint.udfs.judge.verdicts import DISCLOSED, REFUSED
from smallprint.udfs.text.redaction import public_source, public_text

_TEMPLATES = Path(__file__).parents[1] / "report" / "templates"
_MARKS = {
    todo.TO_FIX: "✗",
    todo.ELSEWHERE: "→",
    todo.IF_IT_APPLIES: "?",
    todo.NOT_ASSESSED: "!",
    todo.LATER: "…",
    todo.WAIVED: "w",
    todo.RULED_OUT: "–",
    todo.DISCLOSED: "✓",
}


def check_page_path(path: str | Path, sources: Sequence[Source]) -> None:
    """Refuse a place that the page cannot or must not be written to, before any work is done."""
    page = Path(path)
    if page.is_dir() or not page.parent.is_dir():
        raise InputError(f"Cannot write the page to {path}. Name a file in a folder that exists on this machine.")
    inputs = (Path(source.location) for source in sources)
    if page.exists() and any(each.exists() and each.samefile(page) for each in inputs):
        raise InputError(f"{path} is among the inputs. Write the page to another place.")
    Output.at(path).require_replaceable()


def write_check_page(
    path: str | Path,
    results: Sequence[CheckResult],
    laws: Laws,
    labels: Labels,
    questions: Questions,
    facts: Mapping[str, bool],
) -> None:
    """Write the memo. `facts` are those that the business states."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    documents = [_shown(result, laws, labels, questions) for result in results]
    page = templates.get_template("check.html").render(
        documents=documents, laws=laws, sourced=SOURCED, todo=todo, facts=facts, marks=_MARKS
    )
    Output.at(path).write(page.encode(errors="replace"))


def _public_name(document: CheckedInput) -> str:
    return ", ".join(map(public_source, filter(None, (document["source"], document["member"]))))


class _Cell(NamedTuple):
    """What one law makes of one requirement or concern."""

    state: str
    """A key of `_MARKS`."""
    citation: str
    sourced: str | None


def _grid(result: CheckResult, laws: Laws, labels: Labels, concerns: Sequence[Raised]) -> dict[str, dict[str, _Cell]]:
    """Return the table of laws against concerns and requirements, by the row's title and then by law."""
    rows: dict[str, dict[str, _Cell]] = {}
    for concern in concerns:
        state = todo.WAIVED if concern.waived else todo.TO_FIX
        rows[concern.rule.title] = {row["law"]: _Cell(state, row["citation"], row["sourced"]) for row in concern.rows}
    titles = laws.titles
    for each in todo.demands_of(result, laws, labels):
        cell = _Cell(each.heading, each.rule.citation, each.rule.sourced)
        rows.setdefault(titles[each.rule.mandate], {})[each.law] = cell
    return dict(sorted(rows.items(), key=lambda row: min(todo.HEADINGS.index(cell.state) for cell in row[1].values())))


def _shown(result: CheckResult, laws: Laws, labels: Labels, questions: Questions) -> dict[str, Any]:
    parts = result.get("parts", [])
    starts = {part["first_segment"]: public_source(part["source"]) for part in parts}
    segments: list[dict[str, Any]] = [
        {**segment, "position": position, "tags": {}, "starts": starts.get(position)}
        for position, segment in enumerate(result["segments"])
    ]
    titles = laws.titles
    for finding in result["findings"]:
        title, verdict = titles[finding["mandate"]], finding["verdict"]
        tag = {
            "stated_none": f"{title}: none",
            "not_found": f"{'Refused' if finding['reason'] == REFUSED else 'Makes it required'}: {title}",
            "refers_elsewhere": "Points to a state notice",
        }.get(verdict, title)
        if verdict == "other_region":
            tag = f"{title}: only in {todo.places(finding)}"
        for position in finding["evidence"]:
            segments[position]["tags"][tag] = "met" if verdict in DISCLOSED else "unmet"
    for concern in result["concerns"]:
        for position in concern["evidence"]:
            segments[position]["tags"][f"Concern: {concern['title']}"] = "unmet"
    listed, concerns = todo.todo_list(result, laws, labels), raised_concerns(result, laws)
    for each in result["disclosures"]:
        for position in each["evidence"] if each["label"] in questions else ():
            segments[position]["tags"][labels[each["label"]].title] = "met"
    return {
        **result,
        "answers": list(todo.answered(result, questions)),
        "name": " and ".join(map(_public_name, inputs_of(result))),
        "reason": result["reason"] and public_text(result["reason"]),
        "partial": result["partial"] and public_text(result["partial"]),
        "todo": listed,
        "summary": summary(result, laws, listed, concerns),
        "fixes": fixes(concerns, listed.get(todo.TO_FIX, ()), labels),
        "waived": [(each.rule.title, each.waived) for each in concerns if each.waived]
        + [(item.worst.rule.title, item.worst.finding["waived"]) for item in listed.get(todo.WAIVED, ())],
        "grid": _grid(result, laws, labels, concerns),
        "stated_terms": list(stated_terms(result, laws)) if result["terms"] else [],
        "blocks": [list(block) for _, block in groupby(segments, lambda segment: segment["block"])],
    }
