"""Groups again only the texts whose template can have changed, with the result of grouping all."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from smallprint.jobs.runtime.edits import Edits
from smallprint.lake.files import DataFile, TableWriter, gathered, read_row_groups
from smallprint.lake.schemas import TEXTS
from smallprint.lake.selecting import having, lacking, looked_up, strings
from smallprint.lake.storage import Storage
from smallprint.udfs.text import minhash

_BANDS = minhash.SLOTS // minhash.BAND_SLOTS
_MIXERS = np.random.RandomState(0).randint(0, 2**63, (_BANDS, minhash.BAND_SLOTS), dtype=np.uint64) | np.uint64(1)


def regroup(edits: Edits, known: pa.Table) -> pa.Table:
    """Return `text_id, template` for each text that the lake will hold. `known` has the rows grouped so far."""
    storage, files = edits.lake.storage, edits.files(TEXTS.name)
    text_ids, bands = _bands(storage, files)
    templates = looked_up(text_ids, known, "text_id", "template")
    is_new = templates.is_null().to_numpy()
    before = gathered(read_row_groups(storage, edits.lake.files(TEXTS), ["text_id", "signature"]))
    removed = [_bands_of(lacking(rows, "text_id", text_ids)) for rows in before]

    # Texts are compared only within a band, so a change reaches the texts in its bands, and their templates.
    is_touched = np.isin(bands, np.concatenate([bands[is_new], *removed])).any(axis=1)
    is_affected = is_touched | pc.is_in(templates, strings(templates.filter(is_touched))).to_numpy()
    values, counts = np.unique(bands, return_counts=True)
    shared = np.intersect1d(values[counts > 1], bands[is_affected])
    compared = text_ids.filter(np.isin(bands, shared).any(axis=1))

    regrouped = text_ids
    if len(compared):
        groups = _grouped(edits, files, compared)
        regrouped = pc.coalesce(looked_up(text_ids, groups, "text_id", "template"), text_ids)
    return pa.table({"text_id": text_ids, "template": pc.if_else(is_affected, regrouped, templates)})


def _bands(storage: Storage, files: Sequence[DataFile]) -> tuple[pa.ChunkedArray, NDArray[np.uint64]]:
    text_ids, bands = [], [_bands_of(TEXTS.of([]))]
    for rows in read_row_groups(storage, files, ["text_id", "signature"]):
        text_ids += rows["text_id"].chunks
        bands.append(_bands_of(rows))
    return pa.chunked_array(text_ids, pa.string()), np.concatenate(bands)


def _bands_of(texts: pa.Table) -> NDArray[np.uint64]:
    """Hash each band of each signature, to shape (texts, bands). A collision only has more texts compared."""
    slots = np.frombuffer(b"".join(texts["signature"].to_pylist()), "<u4").reshape(-1, *_MIXERS.shape)
    return (slots * _MIXERS).sum(axis=2)


def _grouped(edits: Edits, files: Sequence[DataFile], text_ids: pa.ChunkedArray) -> pa.Table:
    from smallprint.jobs.clean.templates import templates
    from smallprint.jobs.runtime.frames import read_files

    storage, compared = edits.lake.storage, []  # Those files are never committed.
    for rows in gathered(read_row_groups(storage, files)):
        with TableWriter(storage, TEXTS) as writer:
            writer.write(having(rows, "text_id", text_ids))
        compared += writer.files
    texts = read_files(edits.engines.spark(), storage, compared, TEXTS, ["text_id", "signature"]).cache()
    try:
        return templates(texts).toArrow()
    finally:
        texts.unpersist()
