"""How a crawl behaves."""

from datetime import date
from typing import Annotated

import msgspec

from smallprint.conf.settings import Positive, Settings

WAYBACK_INDEX = "https://web.archive.org/cdx/search/cdx"


class Crawling(Settings, frozen=True, kw_only=True):
    """The settings of one crawl, of today's pages or of an archive's past captures."""

    delay: Annotated[float, msgspec.Meta(ge=0)] = 1.0
    """Seconds between two requests to one host."""
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 30.0
    """Seconds for one whole response."""
    most_mb: Positive = 16
    """The largest response, in megabytes."""
    contact: Annotated[str, msgspec.Meta(pattern=r"\A[ -'*-~]+\Z")] | None = None
    """An address at which a site's owner can reach whoever runs the crawl."""
    allow_private: bool = False
    """Whether to connect to private, loopback and link-local addresses."""
    browser: bool = True
    since: date | None = None
    until: date | None = None
    index: Annotated[str, msgspec.Meta(pattern=r"\Ahttps?://")] = WAYBACK_INDEX
    """The address of the archive's CDX index, which lists its captures from `since` to `until`."""

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise ValueError("--from lies after --to")

    @property
    def is_past(self) -> bool:
        """Whether the crawl takes past captures from an archive, and not today's pages."""
        return bool(self.since or self.until)
