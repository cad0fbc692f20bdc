"""What the first pass of an audit hands to the second, for each judged document."""

from collections.abc import Callable, Sequence

import msgspec

from smallprint.jobs.runtime.frames import Row
from smallprint.lake.texts import TextGroup
from smallprint.udfs.clean.sites import site_key
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.text.segment import Segment, as_segments


def judged_row(capture: Capture, site: str | None) -> Row:
    """Return a capture's row of `_judged`. `site` is its name after aliases."""
    key = site_key(site) if site else f"\0{capture.doc_id}"
    ids = {"doc_id": capture.doc_id, "text_id": capture.text_id}
    return {"key": key, "site": site, **ids, "capture": msgspec.msgpack.encode(capture)}


def capture_of(row: Row, read_group: Callable[[str, int], TextGroup]) -> Capture:
    """Return the capture in a row of `_judged`, set to load its segments through `read_group` on first use."""
    capture = msgspec.msgpack.decode(row["capture"], type=Capture)
    text_id = capture.text_id

    def read() -> Sequence[Segment]:
        return as_segments(read_group(row["file"], row["row_group"]).rows(text_id))

    return capture.reading(read)
