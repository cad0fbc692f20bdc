"""One capture of one page, as an input holds it."""

from dataclasses import dataclass, field
from datetime import date

from smallprint.conf.settings import Limits
from smallprint.udfs.clean.layout import SiteAndDay
from smallprint.udfs.clean.refusal import Refusal


@dataclass
class Record:
    content: bytes = b""
    path: str = ""
    """Where it lies inside an archive or repository."""
    place: str = ""
    """Where it lies inside a table or WARC, such as `row 3`."""
    is_row: bool = False
    name: str = ""
    """A file name, whose extension breaks ties between formats."""
    id: str | None = None
    site: str | None = None
    url: str | None = None
    captured_at: date | None = None
    named: SiteAndDay = SiteAndDay()  # noqa: RUF009  (it is immutable)
    """What its path inside an archive says of it."""
    charset: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """The table's other columns."""
    refusal: Refusal | None = None

    @property
    def member(self) -> str:
        return ", ".join(filter(None, (self.path, self.place)))


def too_large(limits: Limits) -> Refusal:
    return Refusal("too_large", f"larger than {limits.file_mb} MB (limits.file_mb)")
