"""Topics: what a statement can be about. Every label is one, and `topics/` defines those that are no disclosure."""

from functools import cache

from smallprint.conf.settings import Settings, load_settings

SELLS, POINTER = "sells", "pointer"


class Topic(Settings, frozen=True, kw_only=True):
    id: str
    title: str
    definition: str
    """What it means to affirm the topic."""
    denial_meets: tuple[str, ...] = ()
    """Labels that a denial of this topic denies. A label that several topics list needs a denial of each."""
    may_accuse: bool = False
    """Whether one passage on the topic may accuse a business. `fast` then rereads a doubtful passage sooner."""


class _TopicFile(Settings, frozen=True, kw_only=True):
    topics: tuple[Topic, ...]


@cache
def load_topics() -> dict[str, Topic]:
    """Return the topics that are no label, by id."""
    return {topic.id: topic for topic in load_settings(_TopicFile, "practices", folder="topics").topics}
