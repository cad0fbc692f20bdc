"""Tells by grammar whether a verb is denied: "we never sell" must not read as a sale."""

from collections.abc import Sequence
from itertools import takewhile

from smallprint.udfs.annotate.glossary import Glossary

NEGATORS = frozenset(("not", "n't", "never", "cannot", "neither", "nor"))
JOINERS = frozenset((",", "and", "or", "nor", "/", "&", "otherwise"))
_PASSED_OVER = JOINERS | frozenset(
    'be been being have has had do does did will would shall ever we it " “ ” ( ) - in any way manner at time away out '
    "allowed permitted required us intend plan seek wish want attempt going able to knowingly".split()
)
_AUXILIARIES = frozenset("is are was were be been being will shall may can would ever has have".split())
_CONDITIONS = frozenset(("if", "unless", "whether", "should"))
_EXCEPTIONS = frozenset(("except", "unless", "without", "absent"))
SALES = ("sell", "rent", "trade", "lease")
_CLAUSE_ENDS = frozenset((",", ";", ":", "but", "however"))


def is_negated(words: Sequence[str], verb: int | None, glossary: Glossary) -> bool:
    """Return whether the clause denies the verb at index `verb`, as in "we never sell". `words` are in lower case."""
    if verb is None:
        return False
    # "We sell no data."
    if words[verb + 1 : verb + 2] in (["no"], ["none"], ["nothing"]) and "longer" not in words[verb + 2 : verb + 3]:
        return True
    at = verb - 1
    while at >= 0 and words[at] not in NEGATORS and _lies_between(words, at, glossary):
        at -= 1
    clause = _clause(words, max(at, 0))
    if clause[-1] == "from" and any(
        word.startswith(("prohibit", "forbid", "refrain", "prevent", "restricted")) for word in clause
    ):
        return True
    if at >= 0 and (words[at] in NEGATORS or words[at - 1 : at + 1] == ["no", "longer"]):
        # "We do not sell, and we share" has started another clause.
        between = words[at + 1 : verb]
        return not _CONDITIONS & set(clause) and not (
            "we" in between and words[at] != "nor" and "nor" not in between and JOINERS & set(between)
        )
    # "No data is sold", "under no circumstances do we sell".
    opening = " ".join(clause)
    is_passive = bool(_AUXILIARIES & set(words[at + 1 : verb] or ()) or words[at] in _AUXILIARIES)
    return opening.startswith(("under no ", "at no ", "in no ")) or (
        is_passive and clause[:1] in (["no"], ["none"]) and clause[1:2] != ["matter"]
    )


def has_exception(words: Sequence[str], verb: int, lemma: str) -> bool:
    """Return whether an exception follows a verb other than a sale, as in "we do not share it unless you ask"."""
    clause = takewhile(lambda word: word not in (";", "but", "however"), words[verb:])
    return lemma not in SALES and not _EXCEPTIONS.isdisjoint(clause)


def denied_verbs(words: Sequence[str], glossary: Glossary) -> list[int]:
    """Return the indices of the glossary's verbs that the sentence denies."""
    return [at for at, word in enumerate(words) if word in glossary.lemma_of and is_negated(words, at, glossary)]


def _lies_between(words: Sequence[str], at: int, glossary: Glossary) -> bool:
    """Return whether the word at `at` can stand between a negation and its verb, as "ever" can."""
    word = words[at]
    if word == "only":
        return False
    is_listed_verb = words[at + 1] in JOINERS and at > 0 and (words[at - 1] in JOINERS or words[at - 1] in NEGATORS)
    return word in _PASSED_OVER or word in glossary.lemma_of or word.endswith("ly") or is_listed_verb


def _clause(words: Sequence[str], end: int) -> Sequence[str]:
    start = next((at + 1 for at in range(end - 1, -1, -1) if words[at] in _CLAUSE_ENDS), 0)
    return words[start : end + 1]
