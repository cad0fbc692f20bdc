"""The table of examples for disclosures: every importer writes it, and training streams it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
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
from smallprint.jobs.datasets.open_data import Credit, with_corpora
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
    def credit(self) -> Credit:
        """For the examples that a model learns from or is calibrated on."""
        with self._reading():
            metadata = pq.read_schema(self.path).metadata or {}
            used = pq.read_table(self.path, columns=["name", "source"], filters=pc.field("split") != "test").to_pydict()
        text = metadata.get(b"credit", f"A table of examples, {self.path.name}.".encode()).decode()
        return with_corpora(Credit(text, for_research="c3pa" in used["source"]), map(str, used["name"]))

    def count(self, split: str) -> int:
        return len(pq.read_table(self.path, columns=["split"]).filter(pc.field("split") == split))

    def texts(self, *splits: str) -> Iterator[LabelledText]:
        with self._reading():
            for batch in pq.ParquetFile(self.path).iter_batches(
                _TEXTS_A_GROUP, columns=SCHEMA.names, use_threads=False
            ):
                for row in batch.filter(pc.field("split").isin(splits)).to_pylist():
                    segments = as_segments(tuple(each[name] for name in Segment._fields) for each in row["segments"])
                    text = msgspec.convert(row | {"segments": []}, LabelledText)
                    text.segments = segments
                    yield text

    def policies(self, *splits: str) -> Iterator[LabelledText]:
        return (text for text in self.texts(*splits) if text.judgements and text.segments)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Turn the errors of reading some other file into one that names it."""
        try:
            yield
        except (pa.ArrowInvalid, KeyError, msgspec.ValidationError) as error:
            raise InputError(f"{self.path} is no table of examples: {error}. docs/models.md has its columns.") from None


def import_examples(
    data: Path, labels: Labels, target: Path, splits: Sequence[str] = SPLITS, *, only_open: bool = False
) -> Examples:
    """Write the examples in `data` to `target`.

    `data` is a Label Studio export, one set, a folder of sets, or such a table already. `only_open` keeps the
    public pages that are for research out of `train` and `dev`. It takes nothing out of the user's own data.
    """
    if not data.exists():
        raise InputError(f"{data} does not exist. `smallprint datasets c3pa` gets the public data.")
    if data.suffix == ".parquet":
        if only_open and Examples(data).credit.for_research:
            raise InputError(f"{data} holds pages that are for research only, and the recipe sets open_data.")
        return Examples(data)
    sets = dict(_sets(data, labels, splits, only_open))
    if not sets and only_open:
        raise InputError(f"{data} holds no labelled policies that allow any use, and the recipe sets open_data.")
    if not sets:
        raise InputError(f"{data} holds no labelled policies. docs/models.md says what data each task needs.")
    write_examples(chain.from_iterable(sets.values()), target, " ".join(sets))
    return Examples(target)


def _sets(
    data: Path, labels: Labels, splits: Sequence[str], only_open: bool
) -> Iterator[tuple[str, Iterable[LabelledText]]]:
    """Yield the credit and the texts of each set in `data`."""
    if data.is_file():
        yield f"A Label Studio export, {data.name}.", label_studio.read_export(data, labels)
        return
    folders = [data, data / "ordinary", data / "c3pa"]
    for folder in filter(ordinary.is_ordinary, folders):
        credit = ordinary.CREDIT if folder.name == "ordinary" else f"Labelled policies, {folder.name}."
        yield credit, ordinary.read_ordinary(folder, labels, splits, only_open=only_open)
    has_verdicts = any(map(ordinary.is_ordinary, folders))
    # Where C3PA is not learnt from, our own wider passages stand in for its students'.
    copies_of_c3pa = [] if only_open else list(filter(c3pa.is_c3pa, folders))
    if (data / model_labelled.FILE).is_file():
        texts = model_labelled.read_model_labelled(
            data, labels, splits, only_open=only_open, with_passages=not copies_of_c3pa
        )
        yield model_labelled.CREDIT, texts
    if (data / written.FILE).is_file() and "train" in splits:
        yield written.CREDIT, written.read_written(data, labels, with_passages=not copies_of_c3pa)
    for folder in copies_of_c3pa:
        yield c3pa.CREDIT, c3pa.C3pa(folder).examples(splits, with_verdicts=not has_verdicts)
    for export in sorted(data.glob("label-studio/*.json")):
        yield f"A Label Studio export, {export.name}.", label_studio.read_export(export, labels)


def write_examples(texts: Iterable[LabelledText], path: Path, credit: str) -> None:
    schema, waiting = SCHEMA.with_metadata({"credit": credit}), iter(texts)
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        while group := list(islice(waiting, _TEXTS_A_GROUP)):
            rows = [msgspec.to_builtins(text) | {"segments": list(map(tuple, text.segments))} for text in group]
            writer.write_table(pa.Table.from_pylist(rows, schema))
