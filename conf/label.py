"""Labels: what a model looks for in a text. They are defined in `labels/`, and a model folder keeps its own copy."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from smallprint.conf.settings import FOLDER, Settings, load_settings

Id = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_-]*\Z")]
QUESTION_TOPIC = "question."


class Label(Settings, frozen=True, kw_only=True, omit_defaults=True):
    """One thing that a policy may disclose, such as the right to delete."""

    id: Id
    title: str
    definition: str
    denial: str | None = None
    """What a policy says when it denies the practice, such as selling. A label without this has no denial."""
    partly_denied_by: str | None = None
    """A label whose denial is a part of this one's, as "we do not sell" is of "we neither sell nor share"."""
    is_right: bool = False
    """Whether it can be granted to the people of one region alone."""
    is_date: bool = False
    """Whether it is the date of the last update, and so needs a passage that holds a date."""
    is_basic: bool = False
    """Whether nearly every whole policy makes it, so that a text without it may be a stub."""
    gives_request_methods: bool = False
    """Whether its passages say how to make a request, and so are searched for addresses and phone numbers."""
    tags_segments: bool = False
    """Whether `mandates` lists all of its passages, beside the best few that are its evidence."""
    is_question: bool = False
    """Whether it stands for one of the user's questions."""

    @property
    def topic(self) -> str:
        """The topic of its statements. A question's has a prefix, since its id may be that of a bundled topic."""
        return QUESTION_TOPIC + self.id if self.is_question else self.id


FACTS = {
    "sells": Label(
        id="sells",
        title="Sale",
        definition="It admits selling personal information, or sharing it for targeted advertising.",
        denial="It denies selling outright.",
    ),
    "pointer": Label(id="pointer", title="Pointer", definition="It sends the reader to a separate US state notice."),
}
"""Two things that a model learns and stores as it does labels, though no law asks for them."""


class LabelFile(Settings, frozen=True, kw_only=True):
    """The content of one TOML file of labels."""

    labels: tuple[Label, ...]

    def __post_init__(self) -> None:
        ids = [*FACTS, *(label.id for label in self.labels)]
        if taken := [each for each in ids if ids.count(each) > 1]:
            raise ValueError(f"the id {taken[0]!r} is taken: give each label its own")


Labels = dict[str, Label]
"""Labels by their ids."""


def load_labels(names_or_paths: Sequence[str | Path]) -> Labels:
    """Read the labels of several files, each given by its path or by the name of a bundled one."""
    files = [load_settings(LabelFile, each, folder="labels") for each in names_or_paths]
    return {label.id: label for file in files for label in file.labels}


@cache
def bundled_labels() -> Labels:
    """Return every label that ships in `labels/`."""
    return load_labels(sorted(path.stem for path in (FOLDER / "labels").glob("*.toml")))


@cache
def released_labels() -> Labels:
    """Return C3PA's twelve labels, in the order of the scores of a format 1 model, whose folder names none."""
    return load_labels(["c3pa"])
