"""The methods that start from the encoder's mark on each word: `bert`, and `combined`, which adds semantic roles."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.encoder import Encoded
from smallprint.udfs.annotate.flows.flow import Draft, Words, overlap, runs_of
from smallprint.udfs.annotate.flows.labelled import MARKS, PARAMETERS
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.negation import JOINERS, is_negated
from smallprint.udfs.annotate.roles.bio import tagged_spans
from smallprint.udfs.annotate.roles.labeller import Frames
from smallprint.udfs.annotate.sharing.aspects import TOKEN_OUTPUTS
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.sentence import Sentence

_SENDER, _RECEIVER, _ATTRIBUTE = map(MARKS.index, ("sender", "receiver", "attribute"))
_VERB, _NEGATION = map(MARKS.index, ("verb", "negation"))
_NOT_COLLECTING = slice(TOKEN_OUTPUTS.index("share"), None)
_PRINCIPLE = "transmission_principle"
_OPENS_CONDITION = frozenset("if when unless except without until".split())
_BE = frozenset("is are was were be been being".split())
_BEFORE_VERB = frozenset("may might will wo can do does is are have also then not never n't be".split())
_OPENS_CLAUSE = frozenset((",", ";", ":", "and", "but", "however", "although"))
_MOST_VERBS = 12
_SURE_SENDER = 0.7
_EDGE_SHARE = 0.5


def mark_probabilities(encoded: Encoded, data_weight: float) -> Floats:
    """Return a text's probabilities, of shape (tokens, marks). `data_weight` blends in the `sharing` head's mark."""
    logits = encoded.logits["flows"][:, :-1].copy()
    if not data_weight:
        return sigmoid(logits)
    by_sharing = encoded.logits["sharing"][:, : len(TOKEN_OUTPUTS)]
    data, outward_or_denied = by_sharing[:, 0], by_sharing[:, _NOT_COLLECTING].max(axis=1)
    blended = logits[:, _ATTRIBUTE] + data_weight * (data - logits[:, _ATTRIBUTE])
    # A word that is missed matters most in what is shared or denied, so there the `sharing` head's mark is enough.
    is_marked = (data > 0) & (outward_or_denied > 0)
    logits[:, _ATTRIBUTE] = np.where(is_marked, np.maximum(blended, data), blended)
    return sigmoid(logits)


def marked_draft(sentence: Sentence, probabilities: Floats, thresholds: Floats, glossary: Glossary) -> Draft:
    """Draft one flow for the whole sentence. `probabilities` has shape (words, marks)."""
    verbs = _verbs(sentence, probabilities, thresholds, glossary)
    return _whole(sentence, probabilities, thresholds, glossary, verbs)


def _whole(
    sentence: Sentence, probabilities: Floats, thresholds: Floats, glossary: Glossary, verbs: list[int]
) -> Draft:
    """Draft one flow from all the words whose marks pass their thresholds."""
    marked = probabilities >= thresholds
    # A condition is a clause, and one doubtful word does not cut it in two.
    own = marked[:, MARKS.index(_PRINCIPLE)]
    for gap in (own[:-2] & own[2:] & ~own[1:-1]).nonzero()[0].tolist():
        own[gap + 1] = sentence.words[gap + 1].isalnum()
    # Nobody sends to themselves, so a word with both marks keeps the likelier.
    marked[:, _SENDER] &= probabilities[:, _SENDER] > probabilities[:, _RECEIVER]
    marked[:, _RECEIVER] &= ~marked[:, _SENDER]
    parts = {parameter: runs_of(marked[:, index]) for index, parameter in enumerate(PARAMETERS)}
    # Where a receiver starts and ends is less sure than that there is one, so less is asked of its other words.
    if parts["receiver"]:
        is_taken = marked[:, _SENDER] | marked[:, _ATTRIBUTE]
        possible = (probabilities[:, _RECEIVER] >= thresholds[_RECEIVER] * _EDGE_SHARE) & ~is_taken
        wider = runs_of(possible | marked[:, _RECEIVER])
        parts["receiver"] = [span for span in wider if any(overlap(span, sure) for sure in parts["receiver"])]
    if not any(_action(sentence.lower[verb], glossary) == "send" for verb in verbs):
        parts["sender"] = [span for span in parts["sender"] if _is_source(span, sentence, probabilities)]
    # PolicyIE leaves out the word that opens a condition, and without "unless" it would mean the opposite.
    parts[_PRINCIPLE] = [(a - (a > 0 and sentence.lower[a - 1] in _OPENS_CONDITION), b) for a, b in parts[_PRINCIPLE]]
    verb = max(verbs, key=lambda at: probabilities[at, _VERB], default=None)
    return Draft(verb, parts, negated=bool(marked[:, _NEGATION].any()))


def _action(word: str, glossary: Glossary) -> str | None:
    return glossary.action_of.get(glossary.lemma_of.get(word, ""))


def _is_source(sender: Words, sentence: Sentence, probabilities: Floats) -> bool:
    """Return whether to keep a sender where no verb sends: it must be sure, be the reader, or follow "from"."""
    first, stop = sender
    is_sure = probabilities[first:stop, _SENDER].max() >= _SURE_SENDER
    return bool(is_sure) or sentence.lower[first] == "you" or "from" in sentence.lower[:first]


def combined_drafts(
    sentence: Sentence,
    probabilities: Floats,
    thresholds: Floats,
    glossary: Glossary,
    frames_of: Callable[[Sequence[int]], Frames],
) -> list[Draft]:
    """Draft a flow for each verb. In a sentence of several clauses, semantic roles give each phrase its verb."""
    verbs = _verbs(sentence, probabilities, thresholds, glossary)
    groups = _coordinated(sentence, verbs[:_MOST_VERBS], glossary)
    probabilities = probabilities.copy()
    probabilities[[verb for group in groups for verb in group], : len(PARAMETERS)] = 0
    whole = _whole(sentence, probabilities, thresholds, glossary, verbs)
    if not groups:
        return [whole]
    frames = frames_of([group[-1] for group in groups]) if len(groups) > 1 else {}
    arguments = [[span[1:] for span in tagged_spans(frames.get(group[-1], ()))] for group in groups]
    phrases = [span for spans in whole.parts.values() for span in spans]
    owners = {span: _owners(span, groups, arguments) if len(groups) > 1 else {0} for span in phrases}
    denied = {
        next((index for index, group in enumerate(groups) if group[-1] > at), len(groups) - 1)
        for at in np.flatnonzero(probabilities[:, _NEGATION] >= thresholds[_NEGATION])
    }
    drafts = []
    for index, group in enumerate(groups):
        for verb in group:
            parts = {name: [span for span in spans if index in owners[span]] for name, spans in whole.parts.items()}
            if len(groups) + len(group) > 2:
                _set_agent(parts, sentence, group[0], _action(sentence.lower[verb], glossary))
            drafts.append(Draft(verb, parts, negated=index in denied))
    return [draft for draft in drafts if any(draft.parts.values())] or [whole]


def _verbs(sentence: Sentence, probabilities: Floats, thresholds: Floats, glossary: Glossary) -> list[int]:
    """Return the indices of the sentence's verbs that make a flow."""
    known = [at for at, word in enumerate(sentence.lower) if word in glossary.lemma_of]
    marked = probabilities >= thresholds
    found = [at for at in marked[:, _VERB].nonzero()[0].tolist() if sentence.words[at].isalpha()]
    # A verb inside another's attribute or condition makes no flow of its own.
    inside = (marked[:, _ATTRIBUTE] | marked[:, MARKS.index(_PRINCIPLE)]).tolist()
    outside = [at for at in known if not inside[at]]
    words = sentence.lower
    stated = [at for at in outside if at in found or _heads_a_clause(words, at) or is_negated(words, at, glossary)]
    own = sorted({*stated, *(at for at in found if not inside[at])})
    possible = (at for at in outside if probabilities[at, _VERB] >= thresholds[_VERB] / 10)
    return own or found or sorted(possible, key=lambda at: -probabilities[at, _VERB])[:1]


def _heads_a_clause(words: list[str], verb: int) -> bool:
    """Return whether the verb opens a clause, as in "and we also disclose". The encoder often misses those."""
    at = verb - 1
    while at > 0 and (words[at] in _BEFORE_VERB or words[at].endswith("ly")):
        at -= 1
    return at >= 0 and words[at] == "we" and (at == 0 or words[at - 1] in _OPENS_CLAUSE)


def _coordinated(sentence: Sentence, verbs: list[int], glossary: Glossary) -> list[list[int]]:
    """Group the verbs that share their arguments, such as "sell, rent or share"."""
    words = sentence.lower
    known = sorted({*verbs, *(at for at, word in enumerate(words) if word in glossary.lemma_of)})
    groups = [known[:1]]
    for before, at in pairwise(known):
        if at - before > 1 and JOINERS.issuperset(words[before + 1 : at]):
            groups[-1].append(at)
        else:
            groups.append([at])
    return [group for group in groups if set(group) & set(verbs)]


def _owners(span: Words, groups: list[list[int]], arguments: list[list[Words]]) -> set[int]:
    """Return the indices of the verb groups whose arguments hold the phrase, or else of the last group before it."""
    holding = {}
    for index, own in enumerate(arguments):
        if 2 * sum(overlap(span, argument) for argument in own) >= span[1] - span[0]:
            holding[index] = max(own, key=lambda argument: overlap(span, argument))
    # An argument that is a whole clause, with a verb of its own, leaves its phrases to that verb.
    inner = {
        index
        for index, (first, stop) in holding.items()
        if not any(first <= groups[other][-1] < stop for other in holding if other != index)
    }
    return inner or {max((index for index, group in enumerate(groups) if group[0] < span[0]), default=0)}


def _set_agent(parts: dict[str, list[Words]], sentence: Sentence, first_verb: int, action: str | None) -> None:
    """Make the verb's subject its sender or its receiver. In "we collect and share", "we" is each in turn."""
    if not action or _BE & set(sentence.lower[max(first_verb - 2, 0) : first_verb]):
        return
    right, wrong = ("sender", "receiver") if action == "send" else ("receiver", "sender")
    if not any(span[1] <= first_verb for span in parts[right] + parts[wrong]):
        parts[right] += [(at, at + 1) for at in range(max(first_verb - 4, 0), first_verb) if sentence.lower[at] == "we"]
    parts[right] = [*parts[right], *(span for span in parts[wrong] if span[1] <= first_verb)]
    parts[wrong] = [span for span in parts[wrong] if span[1] > first_verb]
    if action != "send":  # Whoever follows the verbs is given the information by another of them.
        parts[right] = [span for span in parts[right] if span[1] <= first_verb] or parts[right]
