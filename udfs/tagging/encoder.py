"""Runs a fine-tuned encoder through ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from smallprint.conf.rules import MANDATES
from smallprint.udfs.segment import Segment
from smallprint.udfs.tagging.ngrams import Floats
from smallprint.udfs.tagging.windows import Packer

WEIGHTS = "encoder.onnx"
TOKENIZER = "tokenizer.json"


class EncoderScorer:
    def __init__(self, folder: Path, *, length: int, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options, ["CPUExecutionProvider"])
        self._packer = Packer(Tokenizer.from_file(str(folder / TOKENIZER)), length)

    def logits(self, segments: Sequence[Segment]) -> Floats:
        sums = np.zeros((len(segments), len(MANDATES)), np.float32)
        counts = np.zeros((len(segments), 1), np.float32)
        # One window a call: int8 takes its scales from the input, so in a batch texts would sway each other.
        for window in self._packer.pack(segments):
            by_token = self._session.run(["mandates"], {"tokens": np.array([window.tokens], np.int64)})[0][0]
            for position, start, end in window.pieces:
                sums[position] += by_token[start:end].sum(axis=0)
                counts[position] += end - start
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.float32(-10))
