"""Networks, bundled weights and their cards."""

import os

# Read as ONNX Runtime loads. Without it, that library reports to its maker and keeps a device id in the user's home.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
