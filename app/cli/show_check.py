"""A result of `check`, as a to-do list in a terminal."""

from collections import Counter

from smallprint.cli.show_concerns import show_concerns, show_terms, show_waivers
from smallprint.cli.show_sharing import show_contradictions, show_sharing, show_third_parties
from smallprint.cli.terminal import CAVEAT, line, shortened, table
from smallprint.conf.label import Labels
from smallprint.conf.questions import Questions
from smallprint.conf.rules import SOURCED, Laws
from smallprint.jobs.check import todo
from smallprint.jobs.check.fixes import raised_concerns
from smallprint.jobs.check.result import CheckedSegment, CheckResult, inputs_of
from smallprint.jobs.check.summary import summary

_FLOWS_SHOWN = 8
_WIDTH = 110


def show_check(result: CheckResult, laws: Laws, labels: Labels, questions: Questions, *, with_waivers: bool) -> None:
    """Print one document's summary, concerns, to-do list, terms, answers, contradictions and flows."""
    line(" and ".join(", ".join(filter(None, (each["source"], each["member"]))) for each in inputs_of(result)))
    if result["status"] != "ok":
        line(f"Not assessed ({result['status']}): {result['reason']}")
    else:
        day = result["captured_at"]
        captured = f"Captured {day}." if day else "Undated, so judged as of today."
        is_judged = "mandates" in result["tasks"]
        line(f"{captured} Last updated: {result['last_updated'] or 'no date found'}." if is_judged else captured)
        if result["partial"]:
            line(f"Only partly read, so what is absent is not assessed: {result['partial']}")
        if result["not_read"]:
            line(f"Only partly assessed, since {result['not_read']} (--rules gdpr).")
        if is_judged:
            listed, concerns = todo.todo_list(result, laws, labels), raised_concerns(result, laws)
            for sentence in summary(result, laws, listed, concerns):
                line(sentence)
            show_concerns(concerns)
            _show_todo(listed)
            if with_waivers:
                show_waivers(result, listed, concerns)
            show_terms(result, laws)
        _show_answers(result, questions)
        show_contradictions(result)
        _show_practices_and_flows(result["segments"])
        show_sharing(result)
        show_third_parties(result)
    line("")


def show_limits(laws: Laws) -> None:
    """Print what holds for every result: how the rules are sourced, and that some demands are not checked."""
    marks = {each.sourced for rules in laws for rule in rules.rules for each in rule.versions}
    marks |= {case.sourced for rules in laws for case in rules.concerns}
    key = "; ".join(f"[{mark}] {meaning}" for mark, meaning in SOURCED.items() if mark and mark in marks)
    if key:
        line(f"Sources: {key}.")
    if unchecked := {each for rules in laws for each in rules.unchecked}:
        line(f"Not checked: {len(unchecked)} further demands, which `smallprint rules LAW` lists.")
    line(CAVEAT)


def _show_answers(result: CheckResult, questions: Questions) -> None:
    """Print each of the user's questions with its verdict and passage."""
    if questions:
        line("")
        line(f"Your questions ({len(questions)})")
    for question, verdict, passage in todo.answered(result, questions):
        line(f"  - {question} {verdict}")
        if passage:
            line(f'    {passage.caption}: "{passage.text}"')


def _show_todo(listed: dict[str, list[todo.Item]]) -> None:
    """Print the to-do list, each heading in the form that suits it."""
    for heading, items in listed.items():
        if heading == todo.WAIVED:
            continue
        line("")
        line(f"{heading} ({len(items)})")
        if heading == todo.TO_FIX:
            for number, item in enumerate(items, 1):
                _show_gap(number, item)
        elif heading == todo.DISCLOSED:
            rows = [(item.name, item.worst.state, shortened(item.passages[0].text)) for item in items]
            table(("Mandate", "Verdict", "Evidence"), rows)
        elif heading == todo.NOT_ASSESSED:
            _show_unassessed(items)
        else:
            for item in items:
                line(f"  - {item.name}: {item.worst.state}")
                _show_laws(item)
            if heading == todo.ELSEWHERE:
                line(f'  It points there: "{shortened(items[0].passages[0].text)}"')
                line("  To check both as one: smallprint check --together POLICY NOTICE")


def _show_gap(number: int, item: todo.Item) -> None:
    """Print one numbered gap with its laws, the advice and the passages."""
    line(f"{number:>2}. {item.name}: {item.worst.state}")
    _show_laws(item)
    line(f"    To do: {item.advice}")
    for passage in item.passages:
        line(f'    {passage.caption}: "{shortened(passage.text)}"')


def _show_laws(item: todo.Item) -> None:
    """Print the citations of the laws that ask for an item, grouped by their verdict and its reason."""
    for (state, reason), demands in item.groups.items():
        is_implied = state in (item.worst.state, "conditional")
        lead_in = ", ".join(filter(None, (None if is_implied else state, reason)))
        if lead_in:
            line(f"    {lead_in}:")
        rows: list[list[str]] = [[]]
        for demand in demands:
            if rows[-1] and len("; ".join([*rows[-1], demand.cited])) > _WIDTH:
                rows.append([])
            rows[-1].append(demand.cited)
        for row in rows:
            line(f"{'      ' if lead_in else '    '}{'; '.join(row)}")


def _show_unassessed(items: list[todo.Item]) -> None:
    """Print the items that could not be assessed, grouped by the reason."""
    by_reason: dict[str | None, list[str]] = {}
    for item in items:
        by_reason.setdefault(item.worst.reason, []).append(item.name)
    for reason, names in by_reason.items():
        line(f"  - {', '.join(names)}: not_assessed")
        line(f"    Why: {reason}")


def _show_practices_and_flows(segments: list[CheckedSegment]) -> None:
    """Print how many segments describe each practice, and the first flows that go to a third party."""
    if any(segment["practices"] or segment["flows"] for segment in segments):
        line("")
    if practices := Counter(practice for segment in segments for practice in segment["practices"]):
        line("Practices, by segment: " + ", ".join(f"{name} {count}" for name, count in practices.most_common()))
    flows = [flow for segment in segments for flow in segment["flows"]]
    sent = [
        flow
        for flow in flows
        if flow["action"] == "send" and flow["receiver_kinds"] not in ([], ["first_party"], ["user"])
    ]
    if flows:
        line(f"{len(flows)} flows. The first that send information on (--json has all):")
        shown = ("attribute", "receiver")
        rows = [
            ("not " * flow["negated"] + flow["verb"], *(shortened("; ".join(flow[key])) for key in shown))
            for flow in sent
        ]
        table(("Verb", "What", "To whom"), list(dict.fromkeys(rows))[:_FLOWS_SHOWN])
