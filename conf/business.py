"""A business's own file for `check`: the laws that cover it, facts that its policy cannot show, and waivers."""

from pathlib import Path

import msgspec

from smallprint.conf.errors import InputError
from smallprint.conf.label import Id
from smallprint.conf.rules import Laws
from smallprint.conf.settings import Settings, load_settings


class Waiver(Settings, frozen=True, kw_only=True):
    """A decision that one gap or concern needs no fix, for as long as its passages stay as they are."""

    item: Id
    """The id of a label or a concern."""
    passage: str
    """The key of the passages, as `check` prints it."""
    reason: str

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("a waiver's `reason` is empty, so say why the item needs no fix")


class Business(Settings, frozen=True, kw_only=True):
    """The content of the file that `check --business` names."""

    laws: tuple[str, ...] = ()
    facts: dict[str, bool] = msgspec.field(default_factory=dict)
    waivers: tuple[Waiver, ...] = ()

    def refuse_unknown_names(self, laws: Laws, bundled: Laws) -> None:
        """Raise InputError for a fact or a waiver that neither these laws nor the bundled ones could use."""
        facts = {*laws.facts, *bundled.facts}
        if unknown := sorted(self.facts.keys() - facts):
            raise InputError(f"No rule knows the business's fact {unknown[0]!r}. Give: {', '.join(sorted(facts))}.")
        items = {*laws.mandates, *bundled.mandates}
        items |= {case.concern for rules in (*laws, *bundled) for case in rules.concerns}
        if unknown := [waiver.item for waiver in self.waivers if waiver.item not in items]:
            raise InputError(f"A waiver is for {unknown[0]!r}, which is no label or concern. `check` prints each id.")


NO_BUSINESS = Business()


def load_business(path: str | Path) -> Business:
    """Read a business's file. A rule file among its `laws` is looked for beside it."""
    business, folder = load_settings(Business, path, folder="business"), Path(path).parent
    laws = (str(folder / law) if law.endswith((".toml", ".json")) else law for law in business.laws)
    return msgspec.structs.replace(business, laws=tuple(laws))
