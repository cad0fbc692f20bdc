"""The places that a law protects, or that a right is limited to. They are listed in `regions/`."""

from collections.abc import Collection
from functools import cache

from smallprint.conf.settings import Settings, load_settings

EVERYONE = "everyone"


class Region(Settings, frozen=True, kw_only=True):
    """A place, such as a state, a country or Europe."""

    id: str
    name: str
    people: str
    """What the column `granted_to` calls the people of this place."""
    within: str | None = None
    """The id of the larger region that it lies in."""
    names: tuple[str, ...]
    """Regular expressions for how policies name the place or its law."""

    def is_in(self, region: str) -> bool:
        """Return whether this place is the given region, or lies in it."""
        return region in (self.id, self.within)


class _RegionFile(Settings, frozen=True, kw_only=True):
    regions: tuple[Region, ...]


@cache
def load_regions() -> dict[str, Region]:
    """Return every known region by its id, in the order in which `people_of` prefers them."""
    return {region.id: region for region in load_settings(_RegionFile, "world", folder="regions").regions}


def people_of(regions: Collection[str]) -> str:
    """Return the `granted_to` of a right that is limited to these regions. With no region, it is everyone's."""
    return next((region.people for region in load_regions().values() if region.id in regions), EVERYONE)


def reaches(regions: Collection[str], protected: str) -> bool:
    """Return whether something that is limited to `regions` covers any of the people of the region `protected`.

    No regions means no limit. A right for `us` reaches `us-va`, and one for `us-ca` reaches `us` but not `us-va`.
    """
    known = load_regions()
    return not regions or any(
        protected in (region, known[region].within) or known[protected].within == region for region in regions
    )


def regions_but(included: Collection[str], excluded: Collection[str]) -> list[str]:
    """Return the regions of `included`, or of the world if that is empty, less those of `excluded`.

    A region that holds an excluded one gives way to its other parts. With nothing excluded, that is `included` itself.
    """
    if not excluded:
        return list(included)
    known = load_regions()
    split = {known[region].within for region in excluded}
    whole = included or [region.id for region in known.values() if not region.within]
    parts = [*whole, *(region.id for region in known.values() if region.within in split.intersection(whole))]
    left = [region for region in parts if region not in split and not any(map(known[region].is_in, excluded))]
    return left or list(included)
