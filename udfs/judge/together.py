"""Several texts that make one policy, such as a policy and its state notice, described as one."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from smallprint.conf.region import reaches
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.judge.description import Description, Pointer
from smallprint.udfs.judge.verdicts import HAS_STATE_NOTICES


class Together:
    """Each text is read alone, so that a state notice's rights stay its state's. Positions run on through them."""

    def __init__(self, parts: Sequence[Description]) -> None:
        starts = accumulate((len(part.segments) for part in parts), initial=0)
        self._parts = list(zip(parts, starts, strict=False))
        self.labels = parts[0].labels
        self.segments = [segment for part in parts for segment in part.segments]
        self.updated = next((part.updated for part in parts if part.updated), None)

    def disclosure(self, label: str, *, part_denial_counts: bool = False) -> Disclosure | None:
        found = []
        for part, start in self._parts:
            disclosure = part.disclosure(label, part_denial_counts=part_denial_counts)
            if not disclosure:
                return None
            evidence = [start + position for position in disclosure.evidence]
            found.append(disclosure._replace(evidence=evidence, nearest=start + disclosure.nearest))
        # What everyone is granted is cited first.
        made = sorted((each for each in found if each.evidence and not each.denied), key=lambda e: bool(e.regions))
        if made:
            regions = made[0].regions and sorted({region for each in made for region in each.regions or ()})
            return made[0]._replace(evidence=[at for each in made for at in each.evidence], regions=regions)
        denial = next((each for each in found if each.evidence), None)
        if denial and not self._is_contradicted(label):
            return denial
        return max(found, key=lambda each: each.score)._replace(evidence=[], denied=False)

    def _is_contradicted(self, label: str) -> bool:
        """Whether one text denies what another admits: no sale here, and a list of what is sold there."""
        related = self.labels[label].partly_denied_by
        if not related:
            return False
        answers = {part.sale[0] for part, _ in self._parts}
        return {"yes", "no"} <= answers

    @property
    def sale(self) -> tuple[str, list[int]]:
        for answer in ("yes", "no"):
            parts = [(part, start) for part, start in self._parts if part.sale[0] == answer]
            if parts:
                return answer, [start + position for part, start in parts for position in part.sale[1]]
        return "unclear", []

    def admissions(self, name: str) -> list[int]:
        return [start + position for part, start in self._parts for position in part.admissions(name)]

    @cached_property
    def _notices(self) -> list[set[str]]:
        """For each state notice among the texts, the states whose people it grants rights to. Empty for all."""
        states = ((part, _states_granted(part)) for part, _ in self._parts if part.pointer is None)
        return [granted for part, granted in states if granted or part.facts.is_state_notice]

    @property
    def pointers(self) -> list[Pointer]:
        """Those whose notice is not among the texts: California's notice does not answer a pointer for Virginians."""

        def is_answered(pointer: Pointer) -> bool:
            return any(not states or any(reaches(pointer.regions, each) for each in states) for states in self._notices)

        shifted = (
            each._replace(position=start + each.position) for part, start in self._parts for each in part.pointers
        )
        return [pointer for pointer in shifted if not is_answered(pointer)]

    @property
    def pointer(self) -> int | None:
        """The position of the first pointer, whomever it is for. None if any state notice is among the texts."""
        return None if self._notices or not self.pointers else self.pointers[0].position


def _states_granted(part: Description) -> set[str]:
    """Return the regions of the United States to which the text limits some right."""
    disclosures = filter(None, map(part.disclosure, part.labels))
    return {region for each in disclosures for region in each.regions or () if reaches(HAS_STATE_NOTICES, region)}
