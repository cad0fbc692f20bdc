"""Remembers the encoder's recent windows, since most of a policy is unchanged from its last version."""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from smallprint.models.runtimes.pooling import Stretches
from smallprint.udfs.text.ngrams import Floats

_MOST_BYTES = 128_000_000


class Runtime(Protocol):
    def run(
        self, windows: Sequence[list[int]], outputs: Sequence[str], stretches: Stretches = ()
    ) -> Iterable[Sequence[Floats]]:
        """Return each window's outputs, with a row for each token, or for each stretch if the head is pooled."""


class CachedRuntime:
    """A runtime behind an LRU cache. The key is the encoder's whole input, so the cache changes no result."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._recent: OrderedDict[tuple[object, ...], Sequence[Floats]] = OrderedDict()
        self._bytes = 0

    def run(
        self, windows: Sequence[list[int]], outputs: Sequence[str], stretches: Stretches = ()
    ) -> Iterator[Sequence[Floats]]:
        keys = [(*outputs, *tokens, *(stretches[at] if stretches else ())) for at, tokens in enumerate(windows)]
        known = {key: self._recent[key] for key in keys if key in self._recent}
        # Versions of one policy may share a call, so a window that comes again in it is run only once too.
        new, left = list({key: at for at, key in enumerate(keys) if key not in known}.values()), Counter(keys)
        fresh = iter(
            self._runtime.run([windows[at] for at in new], outputs, stretches and [stretches[at] for at in new])
        )
        for key in keys:
            result = known.pop(key, None) or next(fresh)
            left[key] -= 1
            if left[key]:
                known[key] = result
            yield self._remember(key, result)

    def _remember(self, key: tuple[object, ...], result: Sequence[Floats]) -> Sequence[Floats]:
        if key not in self._recent:
            self._recent[key] = result
            self._bytes += _size(key, result)
        self._recent.move_to_end(key)
        while self._bytes > _MOST_BYTES:
            self._bytes -= _size(*self._recent.popitem(last=False))
        return result


def _size(key: tuple[object, ...], result: Sequence[Floats]) -> int:
    # A token in a key is a pointer and a Python integer.
    return 40 * len(key) + sum(output.nbytes for output in result)
