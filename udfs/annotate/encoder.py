"""One pass of a fine-tuned encoder over a text, which serves all of its heads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from smallprint.models.folder import TOKENIZER, ModelFolder
from smallprint.models.runtimes.on_cpu import OnnxEncoder
from smallprint.models.runtimes.pooling import POOLED
from smallprint.udfs.annotate.reuse import CachedRuntime, Runtime
from smallprint.udfs.annotate.windows import Packer, Window
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment

Flags = NDArray[np.bool_]

ABSENT = np.float32(-10)
"""The logit of a segment that was not read."""
_LEAST_FLOW_LOGIT = -4
# Windows. Halving the states is slow, so it is done only where they would take much memory.
_MOST_IN_FULL_PRECISION = 300


@dataclass
class Encoded:
    """The encoder's output for one text."""

    logits: dict[str, Floats]
    """For each head that is not pooled, an array of shape (tokens of all segments, labels)."""
    bounds: Indices
    """Where each segment's tokens start, and where the last one's end."""
    states: dict[int, Floats]
    """The last layer's vectors, by segment position. They are large, so are kept only where a flow may be."""
    skimmed: list[int] = field(default_factory=list)
    """Segments in windows with no promise of a mandate. They were read only if another head needed them."""
    sums: dict[str, Floats] = field(default_factory=dict)
    """For each pooled head, the sums of its tokens' logits, with shape (segments, labels)."""

    def of(self, head: str, position: int) -> Floats:
        """Return a head's logits for the segment at `position`, with shape (tokens, labels)."""
        return self.logits[head][self.bounds[position] : self.bounds[position + 1]]

    def means(self, head: str, firsts: Indices | None = None) -> Floats:
        """Return a head's mean logits for each segment, or for each run of segments that starts at one of `firsts`."""
        counts = np.diff(self.bounds)
        sums = self.sums.get(head)
        if sums is None:
            sums = np.zeros((len(counts), self.logits[head].shape[1]), np.float32)
            sums[counts > 0] = np.add.reduceat(self.logits[head], self.bounds[:-1][counts > 0])
        if firsts is not None:
            sums, counts = np.add.reduceat(sums, firsts), np.add.reduceat(counts, firsts)
        return np.where(counts[:, None] > 0, sums / np.maximum(counts[:, None], 1), ABSENT).astype(np.float32)


class Encoder:
    def __init__(self, model: ModelFolder, *, threads: int = 1, runtime: Runtime | None = None) -> None:
        about = model.manifest["encoder"]
        self.heads: dict[str, int] = about["heads"]
        self.packer = Packer(Tokenizer.from_file(str(model.path / TOKENIZER)), about["length"])
        self._runtime = CachedRuntime(runtime or OnnxEncoder(model.path, threads=threads))

    def encode(
        self, texts: Sequence[Sequence[Segment]], heads: Sequence[str], promising: Sequence[Flags] = ()
    ) -> Iterator[Encoded]:
        """Yield each text's output for `heads`, which may include `states`. `promising` flags the segments to tag."""
        packed = [self.packer.pack(segments) for segments in texts]
        skimmed: list[list[int]] = [[] for _ in texts]
        for at, flags in enumerate(promising):
            is_plain = np.array([not flags[window.positions].any() for window in packed[at]], bool)
            skimmed[at] = [position for window in compress(packed[at], is_plain) for position in window.positions]
            if list(heads) == ["mandates"]:
                packed[at] = list(compress(packed[at], ~is_plain))
        every = [window for windows in packed for window in windows]
        stretches = [[piece[1:] for piece in window.pieces] for window in every]
        results = iter(self._runtime.run([window.tokens for window in every], heads, stretches))
        for segments, windows, own in zip(texts, packed, skimmed, strict=True):
            yield replace(self._gather(len(segments), windows, islice(results, len(windows)), heads), skimmed=own)

    def _gather(
        self, segments: int, windows: list[Window], results: Iterable[Sequence[Floats]], heads: Sequence[str]
    ) -> Encoded:
        """Put the outputs of one text's windows together by segment."""
        counts = np.zeros(segments + 1, np.int64)
        for position, start, end in (piece for window in windows for piece in window.pieces):
            counts[position + 1] += end - start
        sums = {head: np.zeros((segments, self.heads[head]), np.float32) for head in heads if head in POOLED}
        by_token = [head for head in heads if head not in (*POOLED, "states")]
        logits = {head: [np.zeros((0, self.heads[head]), np.float32)] for head in by_token}
        states: dict[int, list[Floats]] = {}
        precision = np.float16 if len(windows) > _MOST_IN_FULL_PRECISION else np.float32
        for window, result in zip(windows, results, strict=True):
            outputs = dict(zip(heads, result, strict=True))
            for head, by_segment in sums.items():
                by_segment[window.positions] += outputs[head]
            for position, start, end in window.pieces:
                for head, own in logits.items():
                    own.append(outputs[head][start:end])
                if "states" in outputs and (
                    "flows" not in outputs
                    or end - start < counts[position + 1]
                    or outputs["flows"][start:end, -1].sum() > _LEAST_FLOW_LOGIT * (end - start)
                ):
                    states.setdefault(position, []).append(outputs["states"][start:end].astype(precision, copy=False))
        return Encoded(
            {head: np.concatenate(own) for head, own in logits.items()},
            np.cumsum(counts),
            {position: np.concatenate(own) if own[1:] else own[0] for position, own in states.items()},
            sums=sums,
        )
