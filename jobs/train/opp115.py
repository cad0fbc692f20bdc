"""Reads OPP-115 (Wilson et al., ACL 2016) as it is published."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from smallprint.conf.errors import InputError
from smallprint.udfs.encoding import decode
from smallprint.udfs.extract.html import read_html

FIRST_PARTY = "First Party Collection/Use"
_CATEGORY, _ATTRIBUTES = 5, 6  # The files have no header.


class Opp115:
    def __init__(self, root: Path) -> None:
        if not (root / "annotations").is_dir() or not (root / "sanitized_policies").is_dir():
            raise InputError(
                f"{root} is not a copy of OPP-115: it needs the folders annotations and sanitized_policies."
            )
        self.root = root

    def policies(self) -> Iterator[list[str]]:
        """Each policy as the paragraphs that its authors cut."""
        for path in sorted(self.root.glob("sanitized_policies/*.html")):
            parts = decode(path.read_bytes()).split("|||")
            yield [text for part in parts if (text := " ".join(block.text for block in read_html(part).blocks))]

    def spans(self) -> Iterator[tuple[str, str]]:
        """Text and category of each annotation. Its text is the longest that was selected for any attribute."""
        for path in sorted(self.root.glob("annotations/*.csv")):
            for row in csv.reader(io.StringIO(decode(path.read_bytes()))):
                attributes = json.loads(row[_ATTRIBUTES]).values()
                selected = [each["selectedText"] for each in attributes if each.get("startIndexInSegment", -1) >= 0]
                if selected:
                    yield max(selected, key=len), row[_CATEGORY]
