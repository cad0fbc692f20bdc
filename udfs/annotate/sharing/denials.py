"""Tells a flat denial, which an admission can contradict, from one that leaves room."""

import re
from collections.abc import Sequence
from functools import cache

from smallprint.conf.lexicon import load_terms
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.sharing.assertions import DATA_NOUN, LEAST_SCORE, Assertion
from smallprint.udfs.annotate.sharing.claims import DENIED, Claim
from smallprint.udfs.annotate.sharing.layout import column_of
from smallprint.udfs.annotate.sharing.said import SPECIFIC, Said
from smallprint.udfs.text.words import WORD

_NEGATOR = re.compile(
    r"\b(?:(?:do|does|will|shall|has|have|would|is|are) (?:not|never)|never|don.t|doesn.t|won.t)\b"
    r"|^under no circumstances (?:do|will) we|^no(?= (?:\w+ ){1,4}(?:is|are|will)\b)"
)
_OWN_NAME = re.compile(
    r"(?:^|, |: |that )(?!(?:They|These|This|It|Such|Those|Cookies?|You|Please)\b)"
    r"(?:(?:[A-Z0-9][\w&'’.-]*,? (?:of |for |and )?){1,7}|[\w.-]+\.(?:com|org|net) )$"
    r"|\b(?:[Tt]his|[Oo]ur|[Tt]he) (?:mobile |web )?(?:app|application|site|website|service|company)s? $"
)
_NARROW_SECTION = re.compile(
    r"child|minor|kids|sms|text messag|newsletter|donor|donat|survey|contest|job|applicant|e-?mails?\W*$|sensitive",
    re.I,
)
_ONE_OCCASION = re.compile(r"^\W*(?:payments?|credit cards?|cookies|google|analytics|log files?|contact form)\b", re.I)
"""Under such a heading, "your details" are only those of the payment, the cookies or the form."""
_ON_REQUEST = re.compile(r"\b(?:request|ask|tell|direct) (?:us not to|that we (?:do )?not)\b", re.I)
"""A denial after these words says what happens on such a request."""
_LEANS_ON_CONTEXT = re.compile(
    r"(?<!or )\botherwise\b|\b(?:that|such) (?:information|data)\b|that (?:is|are) not|card compan"
    r"|^such |\bthe (?:information|data|details)\b(?! (?:that )?(?:we|you)\b)|\bother circumstances"
)
_SAYS_NOTHING = re.compile(
    r"^[^:]{0,40}\b(?:opt.out|sales?|selling|sharing)\b[^:]{0,40}:|at this time"
    r"|(?:respects?|values?) your privacy|\bnon.affiliated|\b(?:(?:through|via|on|to) )?(?:this|our) (?:web ?)?sites?\b"
)
_NARROWS_COLLECTION = re.compile(r"\b(?:other|such|for|sites?|websites?|from (?!you|our|its|users|visitors))\b")
_ABOUT_BROWSING = re.compile(r"cookie|visit|brows|\blog|automatic|analytic|\bip\b|statistic|track|anonym|beacon", re.I)
_NO_COOKIES = re.compile(r"not (?:currently )?use (?:any )?\W?cookies\W*$")


def flat_denial(claim: Claim, said: Sequence[Said]) -> Assertion | None:
    """The business itself denies it, of named data, in words none of which could narrow the denial."""
    segment = said[claim.position].segment
    if claim.stance != DENIED or claim.score < LEAST_SCORE or segment.kind == "cell":
        return None
    denial = Assertion.of(claim, said)
    negator = _NEGATOR.search(denial.text)
    if not negator or not denial.verbs or denial.text.endswith(":") or _LEANS_ON_CONTEXT.search(denial.text):
        return None
    section = _NARROW_SECTION.search(segment.context[-50:])
    if section and not ("sensitive" in denial.cues and section[0].lower() == "sensitive"):
        return None
    if any(_ON_REQUEST.search(each.segment.text) for each in said[: claim.position][-1:]):
        return None
    own_name = _OWN_NAME.search(denial.original[: negator.start()])
    before_verb = denial.text[negator.start() : denial.verbs[0].start]
    is_passive = bool(re.search(r"\b(?:is|are|be)\b", before_verb))
    # "Your data is not passed on" mostly speaks of one form or tool. A denial of selling is meant at large.
    if is_passive and claim.act != "sell":
        return None
    if not (own_name or is_passive or re.search(r"\bwe\b", denial.text[: negator.end()])):
        return None
    data_starts = {mention.start for mention in denial.mentions if mention.cue in SPECIFIC}
    rest = _SAYS_NOTHING.sub(lambda match: " " * len(match[0]), denial.text)
    unexplained = [
        word for word in WORD.finditer(rest) if word[0] not in _plain_words() and word.start() not in data_starts
    ]
    if any(is_passive or not own_name or not own_name.start() <= word.start() < own_name.end() for word in unexplained):
        return None
    if not denial.cues & SPECIFIC - {"sensitive"} and _ONE_OCCASION.search(column_of(segment)):
        return None
    names_data = data_starts or DATA_NOUN.search(denial.text, 0 if is_passive else negator.end())
    if claim.act == "collect":
        return denial if names_data and _denies_all_collection(denial, negator.end(), said) else None
    return denial if names_data else None


def _denies_all_collection(denial: Assertion, start: int, said: Sequence[Said]) -> bool:
    """Most denials of personal information speak only of what a visit leaves behind, as their neighbours show."""
    if "use" in denial.actions or "cookie" in denial.text:
        return bool(_NO_COOKIES.search(denial.text))
    if _NARROWS_COLLECTION.search(denial.text, start):
        return False
    if denial.cues & SPECIFIC - {"identifiers"} or "ip address" in denial.text:
        return True
    position = denial.claim.position
    around = " ".join(each.segment.text for each in said[max(position - 2, 0) : position + 2])
    return "receive" in denial.actions and not _ABOUT_BROWSING.search(around.replace(denial.original, ""))


@cache
def _plain_words() -> frozenset[str]:
    terms = load_terms()
    return frozenset(" ".join(terms.plain.values()).split()).union(Glossary(terms).lemma_of)
