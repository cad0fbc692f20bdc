"""Finds the words of a passage that a negation covers. This is one feature among many, weighted by the scorer."""

import re

from smallprint.udfs.text.words import words

ANSWERED_NO = " [No]"
"""It ends a passage that a table answers so."""
_CLAUSE_END = re.compile(
    r"[.!?](?:\s|$|(?-i:(?=[A-Z][a-z])))|[;,] (?:we|it|you|they|this|please)\b"
    r"|\b(?:but|except|unless|however|although|other than|without|instead|only|and we|so that)\b",
    re.I,
)
_NO_DENIAL = re.compile(
    r"\b(?:not (?:necessarily )?(?:be )?limit(?:ed|ing)|not (?:only|all|to)\b|or not|no (?:more|later|longer) than"
    r"|(?:not|no longer|don['’]t) (?:wish|want)|(?:if|whether) [^,]{0,80}"
    r"|(?:that|which|who) (?:(?:do|does|is|are|will|can|may) ?)(?:not|no)\b)",
    re.I,
)
_NEGATION = re.compile(r"\b(?:not|no|never|neither|nor|cannot|none)\b|n['’]t\b", re.I)
_PASSIVE = re.compile(r"\s+(?:\w+ly )?(?:be |been )?(?:\w+ed|sold|kept|given|sent)\b", re.I)


def negated_words(text: str) -> set[str]:
    """Return the words that a negation covers, such as "sell" in "we never sell, but we share"."""
    if text.endswith(ANSWERED_NO):
        return set(words(text))
    negated: set[str] = set()
    for clause in _CLAUSE_END.split(_NO_DENIAL.sub(" ", text)) if _NEGATION.search(text) else ():
        if found := _NEGATION.search(clause):
            # In "fingerprints are not collected", what is denied comes first.
            is_passive = found[0].lower() != "no" and _PASSIVE.match(clause, found.end())
            negated.update(words(clause[0 if is_passive else found.start() :]))
    return negated
