"""Which captures are versions of the same page, in the same edition and language. Only those are ever compared."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import date
from itertools import count, groupby, pairwise, permutations

from smallprint.udfs.history.captures import Capture, Origin
from smallprint.udfs.history.cuts import breaks_off, is_cut_off
from smallprint.udfs.history.pages import is_side_page
from smallprint.udfs.history.standings import Standing

_SAME_PAGE_MOVED = 0.3
_SAME_EDITION = 0.9


def series_of(captures: Sequence[Capture], standing_days: int) -> list[list[Standing]]:
    """The standings of each archive, edition and side page, in order of date. Undated captures are in none."""
    dated = sorted((each for each in captures if each.captured_at), key=_in_order)
    archives = _archives(dated)
    by_page: dict[Hashable, list[Capture]] = defaultdict(list)
    for capture in dated:
        by_page[archives[capture.origin], capture.language, capture.page].append(capture)
    kept = set()
    for versions in by_page.values():
        whole = _whole(_last_of_each_day(versions))
        _hand_on_notes(versions, whole)
        settle_editions(whole)
        kept.update(whole)
    series: dict[Hashable, list[Capture]] = defaultdict(list)
    for capture in filter(kept.__contains__, dated):
        is_side = is_side_page(capture.page_name) and not capture.is_state_notice
        edition = capture.language, capture.audience == "non_us"
        series[archives[capture.origin], edition, is_side and capture.page].append(capture)
    return [_standings(each, standing_days) for each in series.values()]


def handovers(by_series: Sequence[Sequence[Standing]]) -> list[list[Standing]]:
    """The last standing of one edition and the first of the next, where a page passed for good from one to the other.

    A rewrite alone can tip the cues for an edition, so these are compared too, and what differs is in doubt.
    """
    ends = ((one[-1], other[0]) for one, other in permutations(by_series, 2))
    return [[before, after] for before, after in ends if _may_follow(before.main, after.main)]


def _may_follow(old: Capture, new: Capture) -> bool:
    is_same_page = (old.page, old.language) == (new.page, new.language) and _is_same_archive(old.origin, new.origin)
    return is_same_page and old.day < new.day and {old.audience, new.audience} == {"unknown", "non_us"}


def _is_same_archive(one: Origin, other: Origin) -> bool:
    return one[0] == other[0] or one[1:] == other[1:]


def _in_order(capture: Capture) -> tuple[date, str, str]:
    return capture.day, capture.column("committed_at") or "", capture.doc_id


def _archives(captures: Sequence[Capture]) -> dict[Hashable, Hashable]:
    """For each origin, the one that stands for all those of its archive."""
    origins = sorted({capture.origin for capture in captures}, key=str)
    archives: dict[Hashable, Hashable] = {origin: origin for origin in origins}
    for one in origins:
        for other in origins:
            if _is_same_archive(one, other) and archives[one] != archives[other]:
                joined = archives[other]
                archives = {origin: archives[one] if each == joined else each for origin, each in archives.items()}
    return archives


def _last_of_each_day(versions: list[Capture]) -> list[Capture]:
    """Only commits say which of a day's captures is the later one."""
    return [
        capture
        for capture, following in zip(versions, [*versions[1:], None], strict=True)
        if not (following and following.day == capture.day and _in_order(following)[1] > _in_order(capture)[1])
    ]


def _whole(versions: list[Capture]) -> list[Capture]:
    """Without those that are only a part of the capture before or after them."""
    cut = set()
    # A policy often grows at its end, so a later and longer capture shows less than an earlier one does.
    for order, is_part in ((versions, is_cut_off), (versions[::-1], breaks_off)):
        reference: Capture | None = None
        for capture in [each for each in order if each not in cut and not each.is_partial]:
            if reference and capture.day != reference.day and is_part(capture, reference):
                cut.add(capture)
            else:
                reference = capture
    return [capture for capture in versions if capture not in cut]


def _hand_on_notes(versions: list[Capture], kept: list[Capture]) -> None:
    """Where the archive changed in a capture that is passed over, the next one is the first to show it."""
    note = None
    for capture in versions:
        note = capture.archive_note or note
        if capture in kept and not capture.is_partial:
            capture.__dict__["archive_note"], note = note, None


def settle_editions(versions: list[Capture]) -> None:
    """The cues for an edition can tip over on a small edit, and a part of a text may lack them."""
    for before, after in pairwise(versions):
        is_near = {before.audience, after.audience} == {"unknown", "non_us"}
        if after.is_partial or (is_near and after.text.likeness(before.text) >= _SAME_EDITION):
            after.audience = before.audience


def _standings(series: Sequence[Capture], standing_days: int) -> list[Standing]:
    last_seen = {capture.page: capture.day for capture in series}
    numbers = count()
    threads: dict[Hashable, int] = defaultdict(lambda: next(numbers))
    current: list[Capture] = []
    found = []
    for day, group in groupby(series, lambda capture: capture.day):
        new = list(group)
        pages = {capture.page for capture in new}
        whole_pages = {capture.page for capture in new if not capture.is_partial}
        arrivals = [capture for capture in new if capture.page not in threads and not capture.is_partial]
        standing = []
        for old in current:
            # What was last read whole stands beside a capture that was read in part.
            if old.page in (pages if old.is_partial else whole_pages):
                continue
            heir = next((each for each in arrivals if last_seen[old.page] < day and _replaces(each, old)), None)
            if heir:
                threads[heir.page] = threads[old.page]
            elif (day - old.day).days <= standing_days:
                standing.append(old)
        current = new + standing
        found.append(Standing(day, current, {capture: threads[capture.page] for capture in current}))
    return found


def _replaces(new: Capture, old: Capture) -> bool:
    """A policy that moved to another address."""
    return new.is_state_notice == old.is_state_notice and new.text.likeness(old.text) >= _SAME_PAGE_MOVED
