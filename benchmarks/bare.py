"""The model with no engine and no lake around it, and the most that the processor could do for it."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx

from smallprint.models.folder import WEIGHTS, ModelFolder
from smallprint.models.runtimes.on_cpu import OnnxEncoder
from smallprint.models.runtimes.pooling import Stretches
from smallprint.models.session import open_session
from smallprint.models.work import Work
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.segment import Segment

SIDE = 1024


class Bare:
    def __init__(self, model: ModelFolder) -> None:
        self._encoder = OnnxEncoder(model.path, threads=1)
        self._reader = Reader(Work.of(model), runtime=self)
        shapes = {each.name: each.dims for each in onnx.load(model.path / WEIGHTS).graph.initializer}
        self._weights = sum(np.prod(shape) for name, shape in shapes.items() if name.endswith(".T_quantized"))
        self._attention_width = sum(shape[0] for name, shape in shapes.items() if name.endswith("query.bias"))
        self.seconds = self.encoder_seconds = self._operations = 0.0

    @property
    def rate(self) -> float:
        """The encoder's multiplications and additions a second, in its matrix products."""
        return self._operations / self.encoder_seconds

    def read(self, policies: Sequence[list[Segment]]) -> None:
        start = time.perf_counter()
        for segments in policies:
            self._reader.read(segments)
        self.seconds += time.perf_counter() - start

    def run(
        self, windows: Sequence[list[int]], outputs: Sequence[str], stretches: Stretches = ()
    ) -> Iterator[list[np.ndarray]]:
        """The reader calls this for the encoder."""
        for at, tokens in enumerate(windows):
            start = time.perf_counter()
            (result,) = self._encoder.run([tokens], outputs, stretches[at : at + 1])
            self.encoder_seconds += time.perf_counter() - start
            self._operations += 2 * len(tokens) * (self._weights + 2 * len(tokens) * self._attention_width)
            yield result


def matrix_rate(threads: int, seconds: float = 3) -> float:
    """Operations a second in large int8 products, in ONNX Runtime."""
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": 20]> product (uint8[{SIDE}, {SIDE}] a) => (int32[{SIDE}, {SIDE}] c)'
        "{ c = MatMulInteger(a, b) }"
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((SIDE, SIDE), np.int8), "b"))

    def rate(_: int) -> float:
        session, inputs = open_session(model.SerializeToString()), {"a": np.ones((SIDE, SIDE), np.uint8)}
        start, products = time.perf_counter(), 0
        while (spent := time.perf_counter() - start) < seconds:
            session.run(None, inputs)
            products += 1
        return products * 2 * SIDE**3 / spent

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(rate, range(threads)))
