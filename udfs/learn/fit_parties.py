"""Fits the model that picks the receivers of data among a policy's names."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from smallprint.conf.companies import ANY_KIND, load_companies
from smallprint.udfs.annotate.parties.features import Surroundings
from smallprint.udfs.annotate.parties.finder import RECEIVES, flattened
from smallprint.udfs.annotate.parties.names import NameFinder
from smallprint.udfs.learn.regression import fit_logistic
from smallprint.udfs.text.segment import Segment

_LOWER_CASE_SHARE, _CAPITALISED_SHARE = 0.002, 0.008
"""The share of pages in which a word must stand, in lower case or as a name, to be an ordinary word."""
_FAMOUS_OWNERS = ("Google", "Meta", "Microsoft", "Apple", "X")
_LISTED = "form:listed"
_LEAST_EXAMPLES = 2
_OPENING_SEGMENTS = 20
_PENALTY = 0.7
_SCALES = {
    "near": 0.3,
    "before": 0.4,
    "after": 0.3,
    "above": 0.3,
    "below": 0.3,
    "section": 0.3,
    "next": 0.5,
    "edge": 0.7,
}
"""A group of many words counts for less a word, so that the few signs of form and place are not drowned."""


class NamedText(NamedTuple):
    """A text in which some names were labelled."""

    segments: Sequence[Segment]
    kinds: dict[tuple[int, int], str | None]
    """By position and first character, a name's kind of receiver, or None if it is no receiver."""


def fit_parties(pages: Sequence[NamedText], written: Sequence[NamedText], dictionary: Set[str]) -> dict[str, Any]:
    """Return the arrays of a `PartyFinder`. Only the real `pages` say which words are ordinary."""
    ordinary = _ordinary_words(pages)
    companies = load_companies()
    # Most receivers in the labels are listed. Read again as if they were not, they teach what an unknown one is like.
    famous = {spelling: each for spelling, each in companies.items() if each.owner in _FAMOUS_OWNERS}
    knowing, naive = NameFinder(ordinary, companies), NameFinder(ordinary, famous)
    examples = []
    choose = random.Random(0).choice
    # An excerpt is also read alone, or no receiver would ever stand in the first lines of a short text.
    for text in (*pages, *written, *(_inside(choose(pages), excerpt) for excerpt in written)):
        known = dict(labelled_features(text, knowing, dictionary))
        examples += [(own, text.kinds[place]) for place, own in known.items()]
        for place, own in labelled_features(text, naive, dictionary):
            if _LISTED in known.get(place, ()) and _LISTED not in own:
                examples.append((own, text.kinds[place]))
    rows, kinds = zip(*examples, strict=True)
    vectorizer = CountVectorizer(analyzer=list, min_df=_LEAST_EXAMPLES, dtype=np.float32)
    matrix = sparse.csr_array(vectorizer.fit_transform(rows))
    features = vectorizer.get_feature_names_out().astype(str)
    scales = np.array([_SCALES.get(feature.partition(":")[0], 1) for feature in features], np.float32)
    outputs = [RECEIVES, *sorted(set(kinds) - {None, ANY_KIND})]
    targets = np.array([[kind is not None, *(kind == each for each in outputs[1:])] for kind in kinds], np.float32)
    # A kind is asked only of a receiver.
    weights = np.where(np.arange(len(outputs)) == 0, 1, targets[:, :1])
    coefficients, biases = fit_logistic(sparse.csr_array(matrix * scales), targets, weights, _PENALTY)
    return {
        "ordinary_words": np.array(ordinary),
        "dictionary": np.frombuffer(" ".join(sorted(dictionary - set(ordinary))).encode(), np.uint8),
        "features": features,
        "outputs": np.array(outputs),
        "weights": (coefficients * scales[:, None]).astype(np.float16),
        "biases": biases,
    }


def _inside(page: NamedText, excerpt: NamedText) -> NamedText:
    """Return the excerpt after the opening of a real page, since the names that open a text are mostly its own."""
    opening = page.segments[:_OPENING_SEGMENTS]
    kinds = {(len(opening) + position, start): kind for (position, start), kind in excerpt.kinds.items()}
    return NamedText([*opening, *excerpt.segments], kinds)


def labelled_features(
    text: NamedText, names: NameFinder, dictionary: Set[str]
) -> Iterator[tuple[tuple[int, int], list[str]]]:
    """Yield the place and the features of each labelled name that `names` finds."""
    mentions = names.find(text.segments)
    surroundings = Surroundings(text.segments, mentions, dictionary)
    for mention in mentions:
        if (place := (mention.position, mention.start)) in text.kinds:
            yield place, flattened(surroundings.features(mention))


def _ordinary_words(pages: Sequence[NamedText]) -> list[str]:
    """Return the words that make no name: those common in lower case, and common names that never are receivers."""
    in_lower_case: Counter[str] = Counter()
    for page in pages:
        words = set(" ".join(segment.text for segment in page.segments).split())
        in_lower_case.update(word for word in words if word.isalpha() and word.islower())
    ordinary = {word for word, count in in_lower_case.items() if count >= _LOWER_CASE_SHARE * len(pages)}
    names, receivers = NameFinder(ordinary, load_companies()), set()
    as_names: Counter[str] = Counter()
    for page in pages:
        unlisted = [mention for mention in names.find(page.segments) if not mention.name.listed]
        as_names.update({mention.name.head for mention in unlisted})
        receivers |= {each.name.text.lower() for each in unlisted if page.kinds.get((each.position, each.start))}
    common = {head for head, count in as_names.items() if count >= _CAPITALISED_SHARE * len(pages)}
    return sorted(ordinary | (common - receivers))
