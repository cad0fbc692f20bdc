"""Scores practices, flows, actions and sharing: each compares a set that was found with one that was labelled."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import asdict

from smallprint.jobs.evaluate.results import Figures, Result, share
from smallprint.udfs.annotate.sharing.aspects import DIRECTIONS, SPECIFIC
from smallprint.udfs.evaluate.counts import F1Counts
from smallprint.udfs.evaluate.flows import content_words
from smallprint.udfs.evaluate.sharing import admitted_pairs, direction_of, with_personal

Pairs = Sequence[tuple[dict[str, Any], Result]]


def score_paragraphs(pairs: Pairs) -> Figures:
    practices = {label for paragraph, _ in pairs for label in paragraph["labels"]}
    counts, pooled = {practice: F1Counts() for practice in sorted(practices)}, F1Counts()
    for paragraph, result in pairs:
        found = {label for segment in result.segments for label in segment.practices} & practices
        true = set(paragraph["labels"])
        pooled.add(found, true)
        for practice in found | true:
            counts[practice].add(found & {practice}, true & {practice})
    return {"paragraphs": len(pairs), "micro_f1": pooled.f1} | _with_mean("macro_f1", counts)


def score_statements(pairs: Pairs) -> Figures:
    """Score flows by content word, for each parameter that was labelled in an example with a flow."""
    counts: dict[str, F1Counts] = defaultdict(F1Counts)
    with_flow = [(statement, result) for statement, result in pairs if statement["has_flow"]]
    for statement, result in with_flow:
        for parameter, phrases in statement["gold"].items():
            if phrases is not None:
                found = (phrase for flow in result.flows for phrase in getattr(flow, parameter))
                counts[parameter].add(_words(found), _words(phrases))
    invented = [bool(result.flows) for statement, result in pairs if statement["has_flow"] is False]
    rates = {"flows_where_none": share(invented)} if invented else {}
    return {"statements": len(with_flow), **rates} | _with_mean("word_f1", counts)


def score_actions(pairs: Pairs) -> Figures:
    """Score, by content word, the data that is said to be collected or shared, or not to be."""
    counts = {direction: F1Counts() for direction in DIRECTIONS}
    for sentence, result in pairs:
        flows = [flow for flow in result.flows if flow.action != "delete"]
        for direction in DIRECTIONS:
            found = (phrase for flow in flows if direction_of(asdict(flow)) == direction for phrase in flow.attribute)
            counts[direction].add(_words(found), _words(sentence["gold"][direction]))
    return {"sentences": len(pairs)} | _with_mean("word_f1", counts)


def score_sharing(pairs: Pairs) -> Figures:
    """Score the pairs of a category and a named kind of receiver that each policy admits."""
    every, statutory = F1Counts(), F1Counts()
    for policy, result in pairs:
        found = admitted_pairs(map(asdict, result.sharing))
        true = with_personal((category, kind) for kind, names in policy["receivers"].items() for category in names)
        every.add(found, true)
        statutory.add(*({pair for pair in each if pair[0] in SPECIFIC} for each in (found, true)))
    figures: Figures = {"policies": len(pairs)}
    for prefix, counts in (("", every), ("statutory_", statutory)):
        figures |= {prefix + measure: value for measure, value in {"pairs": counts.true, **counts.figures()}.items()}
    return figures


def _words(phrases: Iterable[str]) -> frozenset[str]:
    return content_words(" ".join(phrases))


def _with_mean(name: str, counts: Mapping[str, F1Counts]) -> Figures:
    by_label = {label: each.figures() for label, each in counts.items() if each.predicted + each.true}
    return {name: share([figures["f1"] for figures in by_label.values()]), "by_label": by_label}
