"""A text's claims: that some data is, or is not, collected, shared or sold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from smallprint.udfs.annotate.sharing.cues import ACT_CUES, COMPANY, DENIALS, CueFinder, Mention, split_clauses
from smallprint.udfs.annotate.sharing.layout import is_fragment, table_rows
from smallprint.udfs.annotate.sharing.references import (
    data_meant,
    receivers_listed,
    receivers_meant,
    shared_just_before,
)
from smallprint.udfs.annotate.sharing.said import DEIDENTIFIED, PERSONAL, SPECIFIC, Names, Said
from smallprint.udfs.text.sentence import Span

AFFIRMED, CONDITIONAL, DENIED = STANCES = "affirmed", "conditional", "denied"
WITHOUT_CONSENT = re.compile(r"\bwithout (?:\w+ ){0,3}(?:consent|permission)")
_NEGATES = re.compile(r"\b(?:no|not|never|nor|none|cannot|prohibit\w*)\b|n['’]t")
_GIVES = frozenset(("shares", "shares_on_condition", "sells"))
_SURE_KIND = 0.85
_BY_LAW = frozenset((r"law\b", "subpoena", "court"))
_BARE_WORDS = 3
_LONGEST_CELL = 150
_NAMES_DATA = re.compile(r"\b(?:info|data|details|categor|lists?\b|pi\b|pii\b|disclos|shar|it\b|them\b)", re.I)
_ELABORATES = re.compile(
    r"(?:This|These|Such|That|The|It)\b(?: [\w-]+){0,6}?,? "
    r"(?:may |can |might |will |could )?(?:also )?(?:includes?|consists? of)\b"
)


@dataclass(frozen=True)
class Claim:
    position: int
    act: str
    """`collect`, `share` or `sell`."""
    stance: str
    categories: Names
    kinds: Names
    """Empty where it speaks of third parties at large."""
    purposes: Names
    score: float
    limited: bool
    """A denial that holds only for some people, purposes or sources."""
    mentions: tuple[Mention, ...]
    """Those of its own clause."""
    context: tuple[int, ...] = ()
    """The other segments that it rests on."""
    clauses: tuple[Span, ...] = ()
    """Where it stands in a segment that both denies and admits."""
    denies: bool = False
    """Also if it allows exceptions, which makes its stance conditional."""

    def covers(self, offset: int) -> bool:
        return not self.clauses or any(start <= offset < end for start, end in self.clauses)


def find_claims(said: Sequence[Said], finder: CueFinder) -> list[Claim]:
    rows = {position: row for row in table_rows([each.segment for each in said]) for position in row}
    claims: list[Claim] = []
    by_position: dict[int, list[Claim]] = {}
    for position, here in enumerate(said):
        found = list(_stated(here, position)) if here.acts or here.kinds else []
        if position in rows:
            found = [_in_row(claim, said, rows[position]) for claim in found]
        elif here.lead_in is not None:
            found = _in_list(found, said, position, by_position[here.lead_in])
        if position and _ELABORATES.match(here.segment.text):
            found = _elaborated(found, here, position, by_position[position - 1])
        found = by_position[position] = [_resolved(claim, said, finder) for claim in found]
        claims += [claim if claim.categories else replace(claim, categories=frozenset([PERSONAL])) for claim in found]
    return claims


def _stated(here: Said, position: int) -> Iterator[Claim]:
    denying, admitting = split_clauses(here.segment.text, here.mentions) if here.acts & DENIALS else ([], [])
    for act, (affirms, denies) in ACT_CUES.items():
        on_condition = act == "share" and "shares_on_condition" in here.acts
        is_implied = act == "share" and _implies_sharing(here)
        if not (is_implied or on_condition or affirms in here.acts or denies in here.acts):
            continue
        claim = Claim(position, act, AFFIRMED, here.categories, here.kinds, here.purposes, 0, False, (*here.mentions,))
        if is_implied:
            yield replace(claim, score=max(here.chances[kind] for kind in here.kinds))
        is_denied = denies in here.acts and not _needs_no_consent(here)
        if is_denied:
            denial = _of_clauses(claim, denying, is_denial=True)
            has_exception = on_condition or any(mention.cue == "exception" for mention in denial.mentions)
            stance = CONDITIONAL if has_exception else DENIED
            limited = "limited" in here.acts
            yield replace(denial, stance=stance, score=here.chances[denies], limited=limited, denies=True)
        if act == "sell" and _is_about_goods(here):
            continue
        if affirms in here.acts or (on_condition and not is_denied):
            score, condition = here.chances.get(affirms, 0), here.chances.get("shares_on_condition", 0)
            admission = _of_clauses(claim, admitting, is_denial=False)
            is_conditional = act != "collect" and condition > score and not _needs_no_consent(here)
            stance = CONDITIONAL if is_conditional else AFFIRMED
            yield replace(admission, stance=stance, score=max(score, condition * on_condition))


def _needs_no_consent(here: Said) -> bool:
    """The model has mostly seen "without your consent" in denials, where it is a condition."""
    text = here.segment.text.lower()
    return bool(WITHOUT_CONSENT.search(text)) and not _NEGATES.search(text)


def _is_about_goods(here: Said) -> bool:
    is_sentence = here.lead_in is None and here.segment.kind != "cell"
    return is_sentence and not here.cues & SPECIFIC and not _NAMES_DATA.search(here.segment.text)


def _implies_sharing(here: Said) -> bool:
    """Only receivers were labelled with a kind, so a sentence that surely has one shares something."""
    # A warning that posts are public seldom has a verb of sharing.
    is_sure = "public" in here.kinds or any(here.chances[kind] >= _SURE_KIND for kind in here.kinds)
    says_otherwise = here.acts - {"refers_back"} or here.cues & DENIALS or "source" in here.cues
    is_warning = "public" in here.kinds and here.lead_in is None and here.segment.text.endswith(".")
    return is_sure and not says_otherwise and (is_warning or not is_fragment(here.segment.text))


def _of_clauses(claim: Claim, clauses: list[Span], *, is_denial: bool) -> Claim:
    """Leaves to the other clauses what only they name."""
    if not clauses:
        return claim
    claim = replace(claim, clauses=tuple(clauses))
    inside = tuple(mention for mention in claim.mentions if claim.covers(mention.start))
    named = {mention.cue.removeprefix(COMPANY) for mention in inside}
    elsewhere = {mention.cue.removeprefix(COMPANY) for mention in claim.mentions} - named
    # The model gives the aspects of what is admitted, so a denial keeps only those that it names.
    categories, kinds, purposes = (
        names & named if is_denial else names - elsewhere for names in (claim.categories, claim.kinds, claim.purposes)
    )
    return replace(claim, categories=categories, kinds=kinds, purposes=purposes, mentions=inside)


def _elaborated(found: list[Claim], here: Said, position: int, before: list[Claim]) -> list[Claim]:
    """In "We give it to vendors. It includes your name", the second sentence says what the first gives."""
    giving = [claim for claim in before if claim.act != "collect" and not claim.denies]
    if not giving or not here.categories & SPECIFIC or here.kinds or here.acts & DENIALS:
        return found
    return [
        replace(_moved(claim, here, position, here.categories), context=(claim.position, *claim.context))
        for claim in giving
    ]


def _moved(claim: Claim, here: Said, position: int, categories: Names) -> Claim:
    """Another segment's claim, as this one goes on with it."""
    mentions = (*here.mentions, *claim.mentions)
    return replace(claim, position=position, categories=categories, mentions=mentions, clauses=(), context=())


def _in_row(claim: Claim, said: Sequence[Said], row: list[int]) -> Claim:
    """A row is one statement. Its other cells say what is shared, with whom, and why."""
    others = [at for at in row if at != claim.position and not said[at].acts & DENIALS]
    naming = [at for at in others if not said[at].kinds and said[at].categories & SPECIFIC]
    if not claim.categories & SPECIFIC and naming:
        categories = frozenset().union(*(said[at].categories & SPECIFIC for at in naming))
        claim = replace(claim, categories=categories, context=tuple(naming))
    elif not claim.kinds and claim.act != "collect" and said[row[0]].kinds and row[0] != claim.position:
        claim = replace(claim, kinds=said[row[0]].kinds, context=(row[0],))
    if claim.stance != DENIED and not claim.purposes:
        explaining = [at for at in others if said[at].purposes and not said[at].kinds]
        claim = replace(claim, purposes=frozenset().union(*(said[at].purposes for at in explaining)))
    return claim


def _in_list(found: list[Claim], said: Sequence[Said], position: int, opening: list[Claim]) -> list[Claim]:
    """An item takes from its lead-in whatever it does not say itself."""
    here = said[position]
    assert here.lead_in is not None
    is_first = here.segment.block != said[position - 1].segment.block
    has_verb = not is_fragment(here.segment.text) or bool(re.search(r"\b[Ww]e (?:may|will|share)", here.segment.text))
    is_label = is_first and not here.cues & DENIALS and not has_verb
    if not opening and said[here.lead_in].cues & _GIVES:  # A lead-in may say too little to be a claim by itself.
        nothing: Names = frozenset()
        opening = [replace(claim, categories=nothing, kinds=nothing, purposes=nothing, mentions=()) for claim in found]
    # The items under "we do not share it, except:" are the exceptions.
    binding = [claim for claim in opening if claim.stance == DENIED or not said[here.lead_in].acts & DENIALS]
    if is_label and binding:
        categories = here.categories or here.cues & SPECIFIC
        is_bare_purpose = here.role == "transmission_principle" and len(here.segment.text.split()) <= _BARE_WORDS
        kinds = frozenset() if is_bare_purpose else here.kinds
        kinds = kinds or (here.named_kinds if here.role == "receiver" else frozenset())
        found = [
            replace(_moved(claim, here, position, categories), kinds=kinds, purposes=here.purposes or claim.purposes)
            for claim in binding
            if categories or kinds or here.purposes
        ]
    return [_with_opening(claim, said, opening) for claim in found]


def _with_opening(claim: Claim, said: Sequence[Said], opening: list[Claim]) -> Claim:
    lead_in = said[claim.position].lead_in
    assert lead_in is not None
    alike = [each for each in opening if (each.act == "collect") == (claim.act == "collect")]
    if not alike:
        return claim
    context = [lead_in, *alike[0].context]
    categories = claim.categories & SPECIFIC or alike[0].categories - {PERSONAL} or claim.categories
    above = _category_above(said, claim.position) if claim.kinds and not categories - {PERSONAL} else None
    if above:
        categories, context = (said[above].categories or said[above].cues) & SPECIFIC, [*context, above]
    is_data = bool(claim.categories & SPECIFIC) and not said[claim.position].kinds
    kinds = alike[0].kinds if is_data and alike[0].kinds else claim.kinds or alike[0].kinds
    return replace(claim, categories=categories, kinds=kinds, context=tuple(context))


def _category_above(said: Sequence[Said], position: int) -> int | None:
    """In a table that was flattened to lines, a row's receivers follow its category."""
    for before in range(position - 1, said[position].lead_in or 0, -1):
        if max(len(said[at].segment.text) for at in (before, position)) > _LONGEST_CELL:
            break
        if said[before].role == "attribute" and not said[before].kinds:
            return before
    return None


def _resolved(claim: Claim, said: Sequence[Said], finder: CueFinder) -> Claim:
    here = said[claim.position]
    terms = {mention.term for mention in claim.mentions}
    is_deidentified = DEIDENTIFIED in claim.categories or (not claim.denies and PERSONAL not in here.cues)
    if ("aggregat" in terms and is_deidentified) or ("statistic" in terms and DEIDENTIFIED in claim.categories):
        claim = replace(claim, categories=claim.categories & {PERSONAL} & here.cues | {DEIDENTIFIED})
    if not claim.categories - {PERSONAL}:
        data = data_meant(said, claim.position)
        if not data.names and here.acts & _GIVES and here.segment.text.endswith(":"):
            data = shared_just_before(said, claim.position)
        if data.names:
            claim = replace(claim, categories=data.names, context=claim.context + data.positions)
    if claim.act != "collect" and not claim.denies:
        claim = replace(claim, kinds=claim.kinds | receivers_listed(here, claim.mentions))
    if not claim.kinds and claim.act == "share" and not claim.denies and "legal" in claim.purposes and terms & _BY_LAW:
        claim = replace(claim, kinds=frozenset(["government"]))
    if not claim.kinds and claim.act != "collect" and claim.stance != DENIED and not here.acts & DENIALS:
        receivers = receivers_meant(said, claim.position, finder)
        claim = replace(claim, kinds=receivers.names, context=claim.context + receivers.positions)
    return claim
