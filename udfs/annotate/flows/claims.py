"""What the model of sharing says of each segment, in the form that flows need: acts, and the role of a bare item."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from smallprint.udfs.annotate.sharing.aspects import AFFIRMED, CONDITIONAL, DENIED, KINDS, OTHER, PURPOSES, SPECIFIC
from smallprint.udfs.annotate.sharing.cues import ACT_CUES, VERBS
from smallprint.udfs.annotate.sharing.finder import Sharing
from smallprint.udfs.annotate.sharing.linker import Link
from smallprint.udfs.annotate.sharing.passages import ScoredPassage, cues_of
from smallprint.udfs.text.sentence import Span


@dataclass(frozen=True)
class Claim:
    """A segment's claim that some data is, or is not, collected, shared or sold."""

    position: int
    act: str
    """`collect`, `share` or `sell`."""
    stance: str
    categories: frozenset[str]
    kinds: frozenset[str] = frozenset()
    clauses: Sequence[Span] = ()
    """Where it stands in a segment that both denies and admits."""
    denies: bool = False
    """Also if it allows exceptions, which makes its stance conditional."""

    def covers(self, offset: int) -> bool:
        return not self.clauses or any(start <= offset < end for start, end in self.clauses)


def find_claims(sharing: Sharing) -> list[Claim]:
    """Return each segment's claims. An item that makes none, or has no verb under a denial, has its lead-in's."""
    links: dict[int, list[Link]] = defaultdict(list)
    for link in sharing.links:
        links[link.position].append(link)
    claims: list[list[Claim]] = []
    for at, here in enumerate(sharing.passages):
        opening = [] if here.lead_in is None else claims[here.lead_in]
        inherited = (replace(each, position=at, categories=here.aspects & SPECIFIC, clauses=()) for each in opening)
        is_denied = here.cues.isdisjoint(VERBS) and any(each.stance == DENIED for each in opening)
        claims.append([*([] if is_denied else _stated(here, at, links[at]))] or [*inherited])
    return [claim for own in claims for claim in own]


def role_of(passage: ScoredPassage) -> str | None:
    """Return the parameter of a flow that a passage fills, as a bare item of a list."""
    kinds = passage.aspects.intersection(KINDS)
    if passage.aspects & SPECIFIC and not kinds:
        return "attribute"
    if kinds & passage.cues and not passage.segment.text.rstrip(";,. ").endswith("ing"):
        return "receiver"
    if passage.cues & SPECIFIC:
        return "attribute"
    if passage.cues.intersection(PURPOSES):
        return "transmission_principle"
    return "receiver" if passage.cues.intersection(KINDS) else None


def _stated(here: ScoredPassage, position: int, links: Sequence[Link]) -> Iterator[Claim]:
    denying, admitting = here.clauses
    on_condition = "shares_on_condition" in here.aspects
    for act, (affirms, denies) in ACT_CUES.items():
        is_denied, own = denies in here.aspects, () if act == "collect" else links
        if is_denied:
            has_exception = (act == "share" and on_condition) or "exception" in _cues_in(here, denying)
            stance = CONDITIONAL if has_exception else DENIED
            yield replace(_claim(here, position, act, stance, denying, own), denies=True)
        is_affirmed = affirms in here.aspects
        if act == "share":
            is_affirmed |= (on_condition and not is_denied) or any(link.stance == AFFIRMED for link in links)
        # With no link, what is sold is goods.
        if is_affirmed and (act != "sell" or links):
            yield _claim(here, position, act, AFFIRMED, admitting, own)


def _claim(
    here: ScoredPassage, position: int, act: str, stance: str, clauses: Sequence[Span], links: Sequence[Link]
) -> Claim:
    """Return a claim with the receivers of its links, and without the categories that only other clauses name."""
    links = [link for link in links if link.stance in (stance, CONDITIONAL)]
    categories = (here.aspects - (here.cues - _cues_in(here, clauses))).union(link.category for link in links)
    kinds = frozenset(link.receiver_kind for link in links) - {OTHER}
    return Claim(position, act, stance, categories & SPECIFIC, kinds, clauses)


def _cues_in(passage: ScoredPassage, clauses: Sequence[Span]) -> frozenset[str]:
    inside = (each for each in passage.mentions if any(start <= each.start < end for start, end in clauses))
    return cues_of(inside) if clauses else passage.cues
