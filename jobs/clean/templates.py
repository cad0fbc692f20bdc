"""Gives each text its template: the least id among the texts that resemble it, directly or through others."""

import numpy as np
import pyarrow as pa

from smallprint.jobs.runtime.edits import Edits
from smallprint.lake.files import read_row_groups
from smallprint.lake.schemas import TEXTS
from smallprint.udfs.text import minhash


def templates_after(edits: Edits) -> pa.Table:
    """Return `text_id, template` for each text that the lake will hold once the edits are committed."""
    columns = ["text_id", "signature"]
    groups = read_row_groups(edits.lake.storage, edits.files(TEXTS.name), columns)
    texts = pa.concat_tables([TEXTS.of([]).select(columns), *groups]).sort_by("text_id")
    packed = texts["signature"].cast(pa.binary(minhash.SIGNATURE_BYTES)).combine_chunks().buffers()[1]
    signatures = np.frombuffer(packed or b"", "<u4", len(texts) * minhash.SLOTS).reshape(-1, minhash.SLOTS)
    return pa.table({"text_id": texts["text_id"], "template": texts["text_id"].take(minhash.first_alike(signatures))})
