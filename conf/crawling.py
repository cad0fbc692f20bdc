"""How a crawl behaves."""

from datetime import date
from typing import Annotated

import msgspec

from smallprint.conf.settings import Positive, Settings

WAYBACK_INDEX = "https://web.archive.org/cdx/search/cdx"


class Crawling(Settings, frozen=True, kw_only=True):
    delay: Annotated[float, msgspec.Meta(ge=0)] = 1.0
    """Seconds between two requests to one host."""
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 30.0
    """Seconds for one whole response."""
    most_mb: Positive = 16
    contact: Annotated[str, msgspec.Meta(pattern=r"\A[ -'*-~]+\Z")] | None = None
    """An address at which a site's owner can reach whoever runs the crawl."""
    allow_private: bool = False
    browser: bool = True
    since: date | None = None
    until: date | None = None
    index: Annotated[str, msgspec.Meta(pattern=r"\Ahttps?://")] = WAYBACK_INDEX

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise ValueError("--from lies after --to")

    @property
    def is_past(self) -> bool:
        return bool(self.since or self.until)
