"""Where a text denies what it admits elsewhere. A flag accuses, so a doubt of any kind withholds it."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from smallprint.conf.region import load_regions
from smallprint.udfs.annotate.sharing.admissions import is_for_their_offers, plain_admissions
from smallprint.udfs.annotate.sharing.aspects import KINDS
from smallprint.udfs.annotate.sharing.assertions import Assertion
from smallprint.udfs.annotate.sharing.claims import Claim
from smallprint.udfs.annotate.sharing.denials import flat_denial
from smallprint.udfs.annotate.sharing.said import PERSONAL, SPECIFIC, Said

_QUALIFIES = re.compile(
    r"^\W*(?:however|but|except|this does not|that said|notwithstanding|the only|only)\b|\bhowever\b|\bexception", re.I
)
_QUALIFIER_REACH, _EXCEPTIONS_REACH = 3, 12
_NAMES_A_PERSON = re.compile(
    r"\b(?:identifiers|(?<!non-)personal(?:ly)?[- ](?:info|data|details|identif)|(?<!non-)pii|your names?|names"
    r"|e-?mail address|phone number|(?:mailing|postal) (?:address|list)|contact (?:info|detail))"
)
_ALL_DATA = re.compile(
    r"(?<!sensitive )\b(?:any|your|customer|user|personal|identifiable) (?:information|data|details)"
)
_OF_PERSONS = re.compile(
    r"personal|identif|private|confidential|pii|customer|subscriber|member|client|list|you provide"
    r"|individual (?:info|data)"
)
_FOR_MARKETING = re.compile(
    r"\b(?:marketing|promotional) (?:\w+ ){0,2}(?:purpose|use)|direct marketing|for commercial (?:purpose|use)"
)
_PART_OF_NAME = re.compile(r"\b(?:ip|mail|email|internet|protocol|mac|user|domain|provider)\W+$")
_LEFT_OUT = re.compile(
    r"\((?:not|no|excluding|other than)\b[^)]*\)|\b(?:without|excluding|except)(?! limit)(?: \w+){1,4}"
)
_OF_A_PIECE = frozenset(("geolocation", "biometric", "internet_activity"))
"""Their terms are near synonyms. In the others, a denial of one item leaves the rest open."""


class Contradiction(NamedTuple):
    denial: int
    admission: int
    act: str
    about: str
    score: float


def find_contradictions(said: Sequence[Said], claims: Sequence[Claim]) -> list[dict[str, Any]]:
    """The likeliest for each act that a segment denies. An admission counts once, also if the page repeats it."""
    denials = list(filter(None, (flat_denial(claim, said) for claim in claims)))
    admissions = plain_admissions(claims, said) if denials else []
    found = []
    for denial in denials:
        for admission in admissions:
            positions = denial.claim.position, admission.claim.position
            about = _same_act_and_party(denial, admission) and _same_data(denial, admission)
            if about and not _is_exception(*positions, said):
                score = round(denial.claim.score * admission.claim.score, 4)
                found.append(Contradiction(*positions, admission.claim.act, about, score))
    texts = [each.segment.text for each in said]
    kept: list[Contradiction] = []
    for each in sorted(found, key=lambda each: (each.act != "sell", -each.score)):
        is_told = any(each.act == other.act and texts[each.denial] == texts[other.denial] for other in kept)
        if not is_told and all(texts[each.admission] != texts[other.admission] for other in kept):
            kept.append(each)
    return [each._asdict() for each in kept]


def _same_act_and_party(denial: Assertion, admission: Assertion) -> bool:
    acts = denial.claim.act, admission.claim.act
    if acts == ("collect", "collect"):
        # "We do not store it" stands beside "we ask for it".
        return bool(denial.actions & admission.actions)
    if acts[0] != acts[1] and acts != ("share", "sell"):
        return False
    if re.search(r"\bha(?:s|ve) not\b", denial.text) and re.search(r"\bmay (?!have)", admission.text):
        return False  # What it may do, it need not have done.
    for_advertising = "advertising" in admission.claim.purposes or "advertisers" in admission.claim.kinds
    if _FOR_MARKETING.search(denial.text):
        return is_for_their_offers(admission)
    if "advertising" in denial.cues:
        return for_advertising
    named = denial.cues.intersection(KINDS)
    return not named or bool(named & admission.claim.kinds)


def _same_data(denial: Assertion, admission: Assertion) -> str | None:
    """The category of what is admitted, if the denial covers it."""
    denied, admitted = _items(denial), _items(admission)
    whole = {category for term, category in denied if term.startswith(category[:9]) or category in _OF_A_PIECE}
    for term, category in admitted:
        is_covered = (term, category) in denied or category in whole
        is_wider = "precise" in denial.text and not re.search("precise|gps|exact", admission.text)
        if is_covered and category in admission.claim.categories and term != "password" and not is_wider:
            return category
    if denied and (denial.claim.act == "collect" or not _ALL_DATA.search(denial.text)):
        return None
    text = _LEFT_OUT.sub("", admission.text)
    shares = admission.claim.act == "share"
    is_personal = _NAMES_A_PERSON.search(text) or (shares and admission.verbs and _ALL_DATA.search(text))
    # Businesses hold that what a tracker collects is not personal, so only a denial of any data at all covers it.
    covers_any_data = shares and ("any" in denial.text or admission.verbs) and not _OF_PERSONS.search(denial.text)
    if admission.claim.act == "sell" or is_personal or covers_any_data:
        return min(admission.claim.categories & {category for _, category in admitted}, default=PERSONAL)
    return None


def _items(assertion: Assertion) -> list[tuple[str, str]]:
    """The lexicon's terms for the data that it names, with their categories. An IP address is no plain address."""
    left_out = [range(*match.span()) for match in _LEFT_OUT.finditer(assertion.text)]
    return [
        (mention.term, mention.cue)
        for mention in assertion.mentions
        if mention.cue in SPECIFIC
        and not any(mention.start in span for span in left_out)
        and not _PART_OF_NAME.search(assertion.text[: mention.start])
    ]


def _is_exception(denial: int, admission: int, said: Sequence[Said]) -> bool:
    """The denial is qualified on the spot or holds only in some region, or the admission is its heading."""
    following = said[denial + 1 : denial + 1 + _QUALIFIER_REACH]
    is_qualified = any(_QUALIFIES.search(each.segment.text) for each in following)
    is_its_heading = said[admission].segment.text.lower() in said[denial].segment.text.lower()
    if is_its_heading or (is_qualified and 0 < admission - denial <= _EXCEPTIONS_REACH):
        return True
    return bool(_regions(said[denial]) - _regions(said[admission]))


def _regions(here: Said) -> set[str]:
    text = f"{here.segment.context} {here.segment.text}".lower()
    return {region for region, pattern in _region_patterns().items() if pattern.search(text)}


@cache
def _region_patterns() -> dict[str, re.Pattern[str]]:
    return {name: re.compile(rf"\b(?:{'|'.join(region.names)})\b") for name, region in load_regions().items()}
