"""Works out from all the paths in a folder or archive which part of each names the site, and which the capture date."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from smallprint.udfs.clean.capture_dates import date_order
from smallprint.udfs.clean.names import PathPart, numeric_dates, read_path_part

_DATE_FOLDERS = re.compile(r"(?<![^/])((?:199\d|20\d\d))/([01]\d)/([0-3]\d)(?![^/.])")
_Folder = tuple[str, ...]


class SiteAndDay(NamedTuple):
    """The site and capture date that a file's path gives."""

    site: str | None = None
    day: date | None = None
    pattern: str = ""
    """How it was read, such as `{site}/{date}`."""
    is_ambiguous: bool = False
    """Whether its date may be month or day first, and so was left unread."""


def infer_layout(paths: Sequence[str], order: str | None = None, *, above: str = "") -> list[SiteAndDay]:
    """Infer the site and date of each path.

    `above` is the folder that holds them all: it can name a site, but no date.
    """
    order = order or date_order(numeric_dates(list(paths)))
    read = [_names(path, order) for path in paths]
    folder = _FolderTree([names for names in read if any(name.is_dated for name in names)], above)
    return [folder.named(names) for names in read]


def _names(path: str, order: str | None) -> list[PathPart]:
    *folders, file = _DATE_FOLDERS.sub(r"\1-\2-\3", path).split("/")
    return [
        *(read_path_part(name, order, is_file=False) for name in folders if name),
        read_path_part(file, order, is_file=True),
    ]


def _dated_at(names: list[PathPart]) -> int | None:
    return next((at for at in reversed(range(len(names))) if names[at].is_dated), None)


def _folder(names: list[PathPart]) -> _Folder:
    return tuple(name.written for name in names)


class _FolderTree:
    """The folders that hold dated paths, indexed so that a name can be compared with its siblings."""

    def __init__(self, dated: list[list[PathPart]], above: str) -> None:
        self._above = [read_path_part(name, None, is_file=False) for name in above.split("/")[-2:]]
        self._children: dict[_Folder, set[PathPart]] = defaultdict(set)
        self._parents: dict[str, set[_Folder]] = defaultdict(set)
        """The folders in which a label stands, in a dated name or in a folder's."""
        self._labels: dict[_Folder, set[str]] = defaultdict(set)
        """Of the dated names in a folder."""
        for names in dated:
            at = _dated_at(names) or 0
            self._labels[_folder(names[:at])].add(names[at].label.lower())
            for depth, name in enumerate(names):
                self._children[_folder(names[:depth])].add(name)
                self._parents[name.label.lower()].add(_folder(names[:depth]))
        self._dated_labels = set().union(*self._labels.values()) - {""}
        self._owners: dict[_Folder, tuple[PathPart, int] | None] = {}

    def named(self, names: list[PathPart]) -> SiteAndDay:
        at = _dated_at(names)
        if at is None:
            return SiteAndDay()
        before, dated, after = names[:at], names[at], names[at + 1 :]
        owner, climbed = self._owner(before) or (None, 0)
        site, pattern = None, "{date}"
        later = [name for name in after if name.is_domain] or [name for name in after if name.label]
        if later and (later[0].is_domain or not (dated.is_domain or self._owns_all(owner, before))):
            chosen = later[0] if later[0].is_domain else later[-1]
            site, pattern = chosen.label, "/".join(["{date}", *("{site}" if n is chosen else "*" for n in after)])
        elif self._is_site(dated, before, owner) and (not after or dated.is_domain):
            site, pattern = dated.label, _around_date(dated) + "/*" * len(after)
        elif owner and (not after or owner.is_domain or len(self._children[_folder(names[:-1])]) == 1):
            site = owner.written if not owner.is_dated else owner.label
            pattern = "{site}/" + "*/" * climbed + "{date}" + "/*" * len(after)
        return SiteAndDay(site, dated.day, pattern, dated.is_ambiguous)

    def _owner(self, before: list[PathPart]) -> tuple[PathPart, int] | None:
        """The folder that names the site, and how many others lie between it and the date."""
        key = _folder(before)
        if key not in self._owners:
            self._owners[key] = self._find_owner(before)
        return self._owners[key]

    def _find_owner(self, before: list[PathPart]) -> tuple[PathPart, int] | None:
        for at in reversed(range(len(before))):
            if before[at].is_domain or not self._is_a_subfolder(before, at):
                return before[at], len(before) - 1 - at
        above = [name for name in self._above[::-1] if name.written]
        domain = next((name for name in above if name.is_domain), None)
        if domain and not any(name.label for name in above[: above.index(domain)]):
            return domain, len(before) + above.index(domain)
        if before:
            return before[-1], 0
        return (above[0], 0) if above else None

    def _is_a_subfolder(self, before: list[PathPart], at: int) -> bool:
        """Whether it is a part of its site's folder, like `privacy` in `{site}/privacy/{date}`."""
        name, siblings = before[at], self._children[_folder(before[:at])]
        if at and before[at - 1].is_domain and not any(each.is_domain for each in siblings) and len(siblings) <= 4:
            return True
        if not name.label:
            # Among many names of businesses, "Legal" or "42" is one too.
            is_numbered = len(siblings) > 1 and bool(re.search(r"(?<!\d)(?!(?:19|20)\d\d\b)\d+", name.written))
            return not is_numbered and sum(bool(each.label) for each in siblings) < 2
        homes = self._parents[name.label.lower()]
        return bool(at and before[at - 1].label) and len(homes) > len(siblings)

    def _owns_all(self, owner: PathPart | None, before: list[PathPart]) -> bool:
        """For `{site}/{date}/page`: whether the names after the date are only its pages."""
        if not owner or not owner.label:
            return False
        return owner.is_domain or (len(before) > 1 and len(self._children[_folder(before[:-1])]) > 1)

    def _is_site(self, dated: PathPart, before: list[PathPart], owner: PathPart | None) -> bool:
        """Whether the words beside a date name a business. In doubt they do: merging two would invent changes."""
        label = dated.label.lower()
        if not label or not owner or not owner.label:
            return bool(label)
        if re.sub(r"\W|_", "", owner.label.lower().removeprefix("www.")) in re.sub(r"\W|_", "", label):
            return False
        if dated.is_domain or owner.is_domain:
            return dated.is_domain
        labels = self._labels[_folder(before)]
        is_a_note = len(labels) == 2 and "" in labels
        recurs = len(self._parents[label]) > 1 and len(self._dated_labels) <= len(self._labels)
        return not (is_a_note or (recurs and before[-1].label))


def _around_date(dated: PathPart) -> str:
    """Return the pattern of a name that holds both site and date, such as `{site}_{date}`."""
    start = dated.written.find(dated.label)
    if start > 0 and re.search(r"\d{4}", dated.written[:start]):
        return f"{{date}}{dated.written[start - 1]}{{site}}"
    return f"{{site}}{dated.written[start + len(dated.label) :][:1]}{{date}}"
