"""Loads an exported network into ONNX Runtime."""

from pathlib import Path
from typing import Any

import onnxruntime


def open_session(path: Path | bytes, *, threads: int = 1) -> Any:
    """Return a CPU session for an ONNX file, or for its content."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # That fused operator is several times slower than the two that it replaces.
    return onnxruntime.InferenceSession(
        path, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
