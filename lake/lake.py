"""Reading a lake: committed rows only, of the current model and rules."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from smallprint.conf.errors import InputError, StorageError
from smallprint.lake.files import DataFile, open_parquet, read_row_groups
from smallprint.lake.manifest import JournalReader, Manifest
from smallprint.lake.schemas import AUDITED, PUBLIC, Table
from smallprint.lake.storage import MANIFEST, Storage, require_bucket


class StaleFindingsWarning(UserWarning):
    """Documents or model output changed after the last audit."""


class Lake:
    def __init__(self, location: str | Path) -> None:
        self.storage = Storage(location)
        self._journal = JournalReader(self.storage)

    @classmethod
    def open(cls, location: str | Path) -> "Lake":
        """Return the lake at a folder or `s3://` prefix. Raise if there is none."""
        lake = cls(location)
        if lake.storage.is_s3:
            require_bucket(lake.storage.location)
        lake.manifest  # noqa: B018  (fails now, and not at first use, where there is no lake)
        return lake

    @property
    def manifest(self) -> Manifest:
        """What the lake holds as of its latest commit."""
        if manifest := self._journal.read():
            return manifest
        raise StorageError(f"No lake at {self.storage.location} (it has no {MANIFEST}). `smallprint scan` makes one.")

    @property
    def models(self) -> list[str]:
        """The ids of all models whose output the lake holds."""
        return sorted({model for file in self.manifest.files if (model := file.partition("model"))} - {"none"})

    @property
    def findings_are_current(self) -> bool:
        """Whether the last audit saw the documents and labels that the lake holds now."""
        manifest = self.manifest
        return manifest.audited is not None and manifest.audited[0] == manifest.revision

    def table(self, name: str, *, columns: list[str] | None = None, model: str | None = None) -> pa.Table:
        """Return a whole table in memory. `model` picks the output of another model than the current one."""
        return pa.concat_tables(self.batches(name, columns=columns, model=model))

    def batches(self, name: str, *, columns: list[str] | None = None, model: str | None = None) -> Iterator[pa.Table]:
        """Yield a table piece by piece. The first piece is empty, and so gives the schema."""
        if name not in PUBLIC:
            raise InputError(f"There is no table {name!r}. The tables are: {', '.join(PUBLIC)}.")
        table = PUBLIC[name]
        schema = self._schema(table)
        if unknown := [column for column in columns or () if column not in schema.names]:
            raise InputError(f"{name} has no column {unknown[0]!r}. It has: {', '.join(schema.names)}.")
        if model and model not in self.models:
            raise InputError(f"The lake has no output of {model!r}. It has: {', '.join(self.models) or 'none'}.")
        if table in AUDITED and self.manifest.audited and not self.findings_are_current:
            message = "The lake has changed since its findings were made. Run `smallprint audit`."
            warnings.warn(message, StaleFindingsWarning, stacklevel=2)
        yield schema.empty_table().select(columns or schema.names)
        yield from read_row_groups(self.storage, self.files(table, model=model), columns)

    def _schema(self, table: Table) -> pa.Schema:
        """Return a table's schema in this lake. All files of an open table have the same further columns."""
        if not (table.is_open and (files := self.files(table))):
            return table.schema
        with open_parquet(self.storage, files[0].name) as parquet:
            return table.schema_of(parquet.schema_arrow)

    def files(self, table: Table, *, model: str | None = None) -> list[DataFile]:
        """Return a table's committed files. Of models' output, only that of `model`, or else of the current one."""
        manifest = self.manifest

        def is_wanted(file: DataFile) -> bool:
            current = manifest.models.get(file.partition("task") or "mandates", "none")
            return file.partition("model") in (None, model or current)

        return [file for file in manifest.files if file.table == table.name and is_wanted(file)]

    def read(self, table: Table, columns: list[str]) -> pa.Table:
        """Return some columns of any table, including those that are only bookkeeping."""
        empty = table.schema.empty_table().select(columns)
        return pa.concat_tables([empty, *read_row_groups(self.storage, self.files(table), columns)])
