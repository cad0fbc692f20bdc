"""The table of examples for disclosures: every importer writes it, and training streams it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from smallprint.conf.errors import InputError
from smallprint.conf.label import Labels
from smallprint.jobs.datasets import c3pa, label_studio, model_labelled, ordinary, written
from smallprint.jobs.datasets.open_data import is_open
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.text.segment import Segment, as_segments

SPLITS = ("train", "dev", "test")
_TEXTS_A_GROUP = 64
_SEGMENT = pa.struct({"text": pa.string(), "context": pa.string(), "kind": pa.string(), "block": pa.int32()})
_JUDGEMENT = pa.struct(
    {
        **dict.fromkeys(("label", "value", "limited_to", "date"), pa.string()),
        **dict.fromkeys(("denies", "is_exhaustive"), pa.bool_()),
        "evidence": pa.list_(pa.int32()),
        "strengths": pa.list_(pa.float64()),
    }
)
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("name", "source", "labelled_by", "split", "group"), pa.string()),
        "weight": pa.float64(),
        "is_policy": pa.bool_(),
        "segments": pa.list_(_SEGMENT),
        "read": pa.list_(pa.int32()),
        "judgements": pa.list_(_JUDGEMENT),
    }
)


@dataclass(frozen=True)
class Examples:
    path: Path

    @property
    def credit(self) -> str:
        metadata = pq.read_schema(self.path).metadata or {}
        return metadata.get(b"credit", f"A table of examples, {self.path.name}.".encode()).decode()

    def count(self, split: str) -> int:
        return len(pq.read_table(self.path, columns=["split"]).filter(pc.field("split") == split))

    def texts(self, *splits: str) -> Iterator[LabelledText]:
        try:
            for batch in pq.ParquetFile(self.path).iter_batches(
                _TEXTS_A_GROUP, columns=SCHEMA.names, use_threads=False
            ):
                for row in batch.filter(pc.field("split").isin(splits)).to_pylist():
                    segments = as_segments(tuple(each[name] for name in Segment._fields) for each in row["segments"])
                    text = msgspec.convert(row | {"segments": []}, LabelledText)
                    text.segments = segments
                    yield text
        except (pa.ArrowInvalid, KeyError, msgspec.ValidationError) as error:
            raise InputError(f"{self.path} is no table of examples: {error}. docs/models.md has its columns.") from None

    def policies(self, *splits: str) -> Iterator[LabelledText]:
        return (text for text in self.texts(*splits) if text.judgements and text.segments)


def import_examples(
    data: Path, labels: Labels, target: Path, splits: Sequence[str] = SPLITS, *, only_open: bool = False
) -> Examples:
    """Write the examples in `data` to `target`.

    `data` is a Label Studio export, one set, a folder of sets, or such a table already. `only_open` leaves out the
    pages of the public sets that are for research only.
    """
    if not data.exists():
        raise InputError(f"{data} does not exist. `smallprint datasets c3pa` gets the public data.")
    if data.suffix == ".parquet":
        return Examples(data)
    sets = dict(_sets(data, labels, splits))
    if not sets:
        raise InputError(f"{data} holds no labelled policies. docs/models.md says what data each task needs.")
    texts = (text for text in chain.from_iterable(sets.values()) if not only_open or is_open(text.name))
    write_examples(texts, target, " ".join(sets))
    return Examples(target)


def _sets(data: Path, labels: Labels, splits: Sequence[str]) -> Iterator[tuple[str, Iterable[LabelledText]]]:
    """Yield the credit and the texts of each set in `data`."""
    if data.is_file():
        yield f"A Label Studio export, {data.name}.", label_studio.read_export(data, labels)
        return
    folders = [data, data / "ordinary", data / "c3pa"]
    for folder in filter(ordinary.is_ordinary, folders):
        credit = ordinary.CREDIT if folder.name == "ordinary" else f"Labelled policies, {folder.name}."
        yield credit, ordinary.read_ordinary(folder, labels, splits)
    has_verdicts = any(map(ordinary.is_ordinary, folders))
    if (data / model_labelled.FILE).is_file():
        yield model_labelled.CREDIT, model_labelled.read_model_labelled(data, labels, splits)
    if (data / written.FILE).is_file() and "train" in splits:
        yield written.CREDIT, written.read_written(data, labels)
    for folder in filter(c3pa.is_c3pa, folders):
        yield c3pa.CREDIT, c3pa.C3pa(folder).examples(splits, with_verdicts=not has_verdicts)
    for export in sorted(data.glob("label-studio/*.json")):
        yield f"A Label Studio export, {export.name}.", label_studio.read_export(export, labels)


def write_examples(texts: Iterable[LabelledText], path: Path, credit: str) -> None:
    schema, waiting = SCHEMA.with_metadata({"credit": credit}), iter(texts)
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        while group := list(islice(waiting, _TEXTS_A_GROUP)):
            rows = [msgspec.to_builtins(text) | {"segments": list(map(tuple, text.segments))} for text in group]
            writer.write_table(pa.Table.from_pylist(rows, schema))
