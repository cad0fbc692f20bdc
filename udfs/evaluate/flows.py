"""How well a method's flows agree with labelled statements."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from smallprint.udfs.annotate.flows.labelled import PARAMETERS, FlowExample
from smallprint.udfs.evaluate.counts import F1Counts, ratio
from smallprint.udfs.text.words import words

_FILLER = frozenset("a an and as by for from in including of on or s such the to with".split())


def score_flows(find: Callable[[str], list[dict[str, Any]]], statements: Sequence[FlowExample]) -> dict[str, Any]:
    """Score `find` by content word, and by phrase: two phrases match when their words do at F1 0.5 or more."""
    by_word: dict[str, F1Counts] = defaultdict(F1Counts)
    by_phrase: dict[str, F1Counts] = defaultdict(F1Counts)
    rates: dict[str, list[bool]] = defaultdict(list)
    for statement in statements:
        if statement.has_flow is False and statement.weight >= 1:
            rates["flows_where_none"].append(bool(find(statement.text)))
        if not statement.has_flow:
            continue
        flows = find(statement.text)
        if "negation" in statement.spans:
            rate = "negation_found" if statement.spans["negation"] else "negation_invented"
            rates[rate].append(any(flow["negated"] for flow in flows))
        for parameter in statement.scored:
            predicted = _contents(phrase for flow in flows for phrase in flow[parameter])
            true = _contents(statement.phrases(parameter))
            by_word[parameter].add(frozenset().union(*predicted), frozenset().union(*true))
            by_phrase[parameter].add(_matched(predicted, true), set(true))
    scored = [parameter for parameter in PARAMETERS if by_word[parameter].true]
    return {
        "statements": sum(bool(statement.has_flow) for statement in statements),
        "word_f1": ratio(sum(by_word[parameter].f1 for parameter in scored), len(scored)),
        "phrase_f1": ratio(sum(by_phrase[parameter].f1 for parameter in scored), len(scored)),
        **{name: ratio(sum(own), len(own)) for name, own in sorted(rates.items())},
        "by_word": {parameter: by_word[parameter].figures() for parameter in scored},
        "by_phrase": {parameter: by_phrase[parameter].figures() for parameter in scored},
    }


def content_words(phrase: str) -> frozenset[str]:
    return frozenset(words(phrase)) - _FILLER


def _contents(phrases: Iterable[str]) -> list[frozenset[str]]:
    return list(filter(None, dict.fromkeys(map(content_words, phrases))))


def _matched(predicted: list[frozenset[str]], true: list[frozenset[str]]) -> set[object]:
    """Replace each predicted phrase by the true one that it matches, or else by its own index."""
    matched: set[object] = set()
    for number, phrase in enumerate(predicted):
        near = (each for each in true if each not in matched and 4 * len(each & phrase) >= len(each) + len(phrase))
        matched.add(next(near, number))
    return matched
