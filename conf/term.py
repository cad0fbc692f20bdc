"""Terms: values that a policy gives, such as how long, what age and by which channel. They are defined in `terms/`."""

from functools import cache
from typing import Annotated, Literal

import msgspec

from smallprint.conf.label import Id
from smallprint.conf.settings import Settings, load_settings

Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]
Stance = Literal["affirms", "refuses", "denies", "denies_in_part", "mentions"]
Value = str | int | bool | list[str] | None
"""A choice or a text, a number, a flag, or a set. None is a number or text that the policy does not give."""
SILENT = "silent"
"""The value of a choice on which the policy says nothing."""


class Aside(Settings, frozen=True, kw_only=True, omit_defaults=True):
    """Passages to leave out of account: those that affirm one of `topics` and none of `unless`."""

    topics: tuple[str, ...]
    unless: tuple[str, ...] = ()


class Clue(Settings, frozen=True, kw_only=True, omit_defaults=True):
    """A kind of statement that gives a term one of its values."""

    topic: str
    """A label, a question or one of `topics/`."""
    stance: Stance = "affirms"
    value: str | None = None
    """The value that it gives. Default: the statement's own, such as a number."""
    least: Probability = 0.5
    """The least probability at which such a statement counts."""
    beside: tuple[str, ...] = ()
    """It counts only if the policy affirms one of these topics too, at that probability."""
    within: tuple[str, ...] = ()
    """It counts only if its own passage affirms one of these topics."""
    unless: tuple[str, ...] = ()
    """It does not count if the policy affirms one of these topics to the same people."""
    aside: Aside | None = None
    """Passages that do not count for `unless`."""
    above: int | None = None
    """For a number, it counts only if it gives more than this."""

    @property
    def topics(self) -> tuple[str, ...]:
        """Every topic that it rests on."""
        return self.topic, *self.beside, *self.within, *self.unless


class Term(Settings, frozen=True, kw_only=True, omit_defaults=True):
    """One value of a whole policy, and the statements from which it follows."""

    id: Id
    title: str
    definition: str
    type: Literal["choice", "set", "number", "flag", "text"]
    clues: Annotated[tuple[Clue, ...], msgspec.Meta(min_length=1)]
    pick: Literal["likeliest", "first", "largest", "smallest"] = "likeliest"
    """Which of several values a term that is no set takes. `first` goes by the order of the clues."""
    form: Literal["days", "age"] | None = None
    """For a number, what is read from the passage."""
    for_everyone: bool = False
    """Whether the policy's value rests only on statements that are limited to no region."""
    worse: Literal["more", "less"] | None = None
    """For a number, a set or a flag, the direction of a change that is to the consumer's cost."""
    best_first: tuple[str, ...] = ()
    """For a choice, its values from the best for the consumer to the worst. One that is left out is neither."""
    in_trends: bool = True
    """Whether `topic_trends` counts its values. False where they are one business's own, such as its name."""

    def __post_init__(self) -> None:
        if (self.type == "number") != bool(self.form):
            raise ValueError("a number, and no other type, needs a `form`: days or age")
        if self.type == "choice" and not all(clue.value for clue in self.clues):
            raise ValueError("each clue of a choice needs a `value`")
        if self.type != "number" and any(clue.above is not None for clue in self.clues):
            raise ValueError("only a number's clue can have `above`")
        if self.type != "number" and self.pick in ("largest", "smallest"):
            raise ValueError(f"only a number can pick the {self.pick}")

    @property
    def unstated(self) -> Value:
        """The value of a policy that says nothing on the term."""
        return [] if self.type == "set" else False if self.type == "flag" else SILENT if self.type == "choice" else None

    def is_worse(self, before: Value, after: Value) -> bool:
        """Return whether a change of value is to the consumer's cost."""
        if isinstance(before, list) and isinstance(after, list):
            return bool(self.worse and ({*after} - {*before} if self.worse == "more" else {*before} - {*after}))
        if isinstance(before, int) and isinstance(after, int):
            return bool(self.worse) and (after > before if self.worse == "more" else after < before)
        order = self.best_first
        return before in order and after in order and order.index(after) > order.index(before)


class _TermFile(Settings, frozen=True, kw_only=True):
    terms: tuple[Term, ...]


@cache
def bundled_terms() -> dict[str, Term]:
    """Return the terms that are read from every policy, by id."""
    return {term.id: term for term in load_settings(_TermFile, "terms", folder="terms").terms}


class _LawNames(Settings, frozen=True, kw_only=True):
    laws: dict[str, str]


@cache
def law_names() -> dict[str, str]:
    """Map each value of the term `laws_named` to a regular expression for the law's names, in lower case."""
    return load_settings(_LawNames, "laws", folder="terms").laws
