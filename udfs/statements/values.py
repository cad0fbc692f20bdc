"""Reads the value that a statement gives, where its topic has one. Values are forms, such as numbers and addresses."""

import re

_TOLL_FREE = re.compile(
    r"toll[- ]?free|(?<!\d)1?8(?:00|33|44|55|66|77|88)[-.) ]{0,2}(?:\d{3}[-. ]?\d{4}\b|[a-z0-9]{3}-[a-z0-9-]{4,}\b)"
)


def value_of(topic: str, passage: str) -> str | None:
    """Return the value that a passage gives on a topic, or None."""
    if topic in ("request_methods.phone", "contact.phone"):
        return "toll_free" if _TOLL_FREE.search(passage.lower()) else "phone"
    return None
