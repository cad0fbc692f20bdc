"""Reads C3PA (Musa et al., EMNLP 2024) as it is published."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from smallprint.conf.errors import InputError
from smallprint.conf.settings import fingerprint
from smallprint.jobs.datasets.guide import page_segments
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.learn.labelled import LabelledPolicy, Spans

CREDIT = (
    "C3PA (Musa et al., EMNLP 2024): privacy policies of data brokers and popular websites, labelled by six law "
    "students. Its authors publish it as an open data set; its repository has no licence file."
)
LABELS = {
    "Updated Privacy Policy": "L1",
    "Categories of Personal Information Sold": "L2",
    "Categories of Personal Information Shared / Disclosed": "L3",
    "Categories of Personal Information Collected": "L4",
    "Description of Right to Delete": "L5",
    "Description of Right to Correct Information": "L6",
    "Description of Right to Know PI Collected": "L7",
    "Description of Right to Know PI sold / shared": "L8",
    "Description of Right to Opt-out of sale of PI": "L9",
    "Description of Right to Limit use of PI": "L10",
    "Description of Right to Non-discrimination on exercising rights": "L11",
    "Methods to exercise rights": "L12",
}
MANDATES = tuple(LABELS.values())


@dataclass(frozen=True)
class MarkedPassage:
    """A passage that one annotator gave one label."""

    policy: str
    annotator: str
    text: str
    mandate: str | None
    """None for the thirteenth label, "Others"."""


def is_c3pa(folder: Path) -> bool:
    return (folder / "Htmls").is_dir() and (folder / "Annotations").is_dir()


class C3pa:
    def __init__(self, root: Path) -> None:
        if not is_c3pa(root):
            raise InputError(f"{root} is not a copy of C3PA: it needs the folders Htmls and Annotations.")
        self.root = root
        listed = root / "split.csv"
        self._listed = {row["policy"]: row for row in _rows(listed)} if listed.is_file() else {}

    def names(self, split: str | None = None) -> list[str]:
        """Return the policies' names, such as `DB/10`.

        Without `split.csv`, a hash picks a tenth each for dev and test.
        """
        names = sorted(f"{path.parent.name}/{path.stem}" for path in self.root.glob("Annotations/*/*.csv"))
        names = [name for name in names if self.page(name).is_file() and (name in self._listed or not self._listed)]
        return [name for name in names if split in (None, self._split_of(name))]

    def _split_of(self, name: str) -> str:
        if self._listed:
            return self._listed[name]["split"]
        return {0: "test", 1: "dev"}.get(int(fingerprint(name), 16) % 10, "train")

    def group(self, name: str) -> str:
        return self._listed.get(name, {}).get("group", name)

    def page(self, name: str) -> Path:
        return self.root / "Htmls" / f"{name}.html"

    def spans(self, name: str) -> Iterator[MarkedPassage]:
        for row in _rows(self.root / "Annotations" / f"{name}.csv"):
            if row["Text"]:
                yield MarkedPassage(name, row["RANumb"], row["Text"].replace("\\n", "\n"), LABELS.get(row["Label"]))

    def annotators(self, name: str) -> dict[str, Spans]:
        annotators: dict[str, Spans] = defaultdict(dict)
        for span in self.spans(name):
            if span.mandate:
                annotators[span.annotator].setdefault(span.mandate, []).append(span.text)
        return dict(annotators)

    def policy(self, name: str) -> LabelledPolicy:
        return LabelledPolicy(name, self.group(name), page_segments(self.page(name)), self.annotators(name))

    def policies(self, split: str | None = None) -> list[LabelledPolicy]:
        """Return the policies, without the few whose saved page is not the one that was labelled."""
        policies = map(self.policy, self.names(split))
        return [policy for policy in policies if policy.annotators and policy.segments and policy.share_found >= 0.6]

    def examples(self, splits: Sequence[str], *, with_verdicts: bool) -> Iterator[LabelledText]:
        """Yield the policies as examples.

        Its students marked more loosely than our guide, so `with_verdicts` is for when there are no other verdicts.
        """
        for split in splits:
            for policy in self.policies(split):
                yield LabelledText(
                    name=policy.name,
                    source="c3pa",
                    labelled_by="law students",
                    split=split,
                    group=policy.group,
                    segments=policy.segments,
                    judgements=policy.judgements(with_verdicts=with_verdicts),
                )


def _rows(path: Path) -> Iterator[dict[str, str]]:
    csv.field_size_limit(1 << 30)
    return csv.DictReader(io.StringIO(decode(path.read_bytes())))
