"""The studies of Musa et al. that describe C3PA's labels."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from sklearn.metrics import cohen_kappa_score

from smallprint.jobs.datasets.c3pa import MANDATES
from smallprint.jobs.datasets.opp115 import Opp115
from smallprint.jobs.studies.figure import Figure
from smallprint.udfs.evaluate.passages import overlap
from smallprint.udfs.learn.labelled import LabelledPolicy

_RIGHT_TO = r"\bright\W+(?:\w+\W+){0,4}"
_KEYWORDS = {
    "CCPA": re.compile(r"ccpa|california consumer|california privacy"),
    "right to delete": re.compile(_RIGHT_TO + r"delet(?:e|ion|ed|ing)\b"),
    "right to know": re.compile(_RIGHT_TO + r"know(?:ing)?\b"),
    "right to non-discrimination": re.compile(_RIGHT_TO + r"discriminat(?:e|ion|ing|ory)\b"),
}


def _by_source(policies: Sequence[LabelledPolicy]) -> dict[str, list[LabelledPolicy]]:
    sources = {"brokers": "DB/", "websites": "WS/"}
    return {source: [p for p in policies if p.name.startswith(prefix)] for source, prefix in sources.items()}


def agreement(policies: Sequence[LabelledPolicy]) -> Iterator[Figure]:
    """Repeat section 5.1: the agreement of each pair of annotators, on the policies that both labelled."""
    votes: dict[tuple[str, str], list[list[list[bool]]]] = defaultdict(list)
    word_f1 = []
    for policy in policies:
        people = sorted(zip(policy.annotators, policy.annotators.values(), policy.marked_words, strict=True))
        for (one, one_spans, one_words), (other, other_spans, other_words) in combinations(people, 2):
            votes[one, other].append([[mandate in spans for mandate in MANDATES] for spans in (one_spans, other_spans)])
            common, total = overlap(one_words, other_words)
            word_f1.append(np.divide(common, total, out=np.full(len(MANDATES), np.nan), where=total > 0))
    both = np.concatenate([np.array(pairs) for pairs in votes.values()])
    by_mandate = np.nanmean(word_f1, axis=0)
    for index, mandate in enumerate(MANDATES):
        yield Figure(mandate, "kappa by document", cohen_kappa_score(both[:, 0, index], both[:, 1, index]))
        yield Figure(mandate, "word F1 by span", by_mandate[index])
    yield Figure("all", "kappa by document", cohen_kappa_score(both[:, 0].ravel(), both[:, 1].ravel()))
    yield Figure("all", "word F1 by span", np.nanmean(by_mandate))


def prevalence(policies: Sequence[LabelledPolicy]) -> Iterator[Figure]:
    """Repeat Table 4, on how common and how long each mandate is, and give the share of a policy under none."""
    for source, own in _by_source(policies).items():
        marked = [policy.marked_words.max(axis=0) for policy in own]
        for index, mandate in enumerate(MANDATES):
            spans = [[text for by in p.annotators.values() for text in by.get(mandate, ())] for p in own]
            places = [np.flatnonzero(words[:, index]) / len(words) for words in marked]
            yield Figure(f"{mandate} prevalence", source, np.mean([bool(texts) for texts in spans]))
            yield Figure(f"{mandate} spread", source, np.mean([np.ptp(at) for at in places if len(at)]))
            yield Figure(f"{mandate} words", source, np.mean([len(text.split()) for texts in spans for text in texts]))
        yield Figure("median share under none", source, np.median([1 - words.any(axis=1).mean() for words in marked]))


def keywords(policies: Sequence[LabelledPolicy], opp115: Opp115) -> Iterator[Figure]:
    """Repeat the appendix: the share of policies that name the law and three of its rights."""
    corpora = {source: [[s.text for s in p.segments] for p in own] for source, own in _by_source(policies).items()}
    for source, corpus in (corpora | {"OPP-115": list(opp115.policies())}).items():
        texts = [" ".join(parts).lower() for parts in corpus]
        named = np.array([[bool(pattern.search(text)) for pattern in _KEYWORDS.values()] for text in texts])
        yield from (Figure(name, source, share) for name, share in zip(_KEYWORDS, named.mean(axis=0), strict=True))
        yield Figure("all", source, named.all(axis=1).mean())
