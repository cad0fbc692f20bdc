"""Precision and recall of named third parties, by pairs of a policy and a company."""

from collections.abc import Iterable, Sequence

from smallprint.conf.companies import load_companies
from smallprint.udfs.annotate.parties.names import spelling_key
from smallprint.udfs.evaluate.counts import F1Counts


def score_parties(policies: Iterable[tuple[Sequence[str], Sequence[str]]]) -> dict[str, F1Counts]:
    """Compare the names that were found in each policy with those that were labelled, for all, listed and unlisted.

    A listed name counts as its owner, so that "Google" and "Google Analytics" agree. Another counts as its first word.
    """
    owners = {spelling_key(spelling): company.owner for spelling, company in load_companies().items()}
    counts = {"all": F1Counts(), "listed": F1Counts(), "unlisted": F1Counts()}
    for both in policies:
        found, labelled = ({owners.get(spelling_key(name), name.split()[0].lower()) for name in each} for each in both)
        counts["all"].add(found, labelled)
        counts["listed"].add(found.intersection(owners.values()), labelled.intersection(owners.values()))
        counts["unlisted"].add(found.difference(owners.values()), labelled.difference(owners.values()))
    return counts
