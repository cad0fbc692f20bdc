"""The pace of requests to each host. It is one for the whole crawl, since many sites share a host."""

import time
from dataclasses import dataclass
from typing import Any


class Pacer:
    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}
        self._paused_until: dict[str, float] = {}

    def reserve(self, host: str, gap: float) -> float:
        """The seconds until this request's turn. The next turn comes `gap` seconds after it."""
        now = time.monotonic()
        turn = max(now, self._free_at.get(host, now), self._paused_until.get(host, now))
        self._free_at[host] = turn + gap
        return turn - now

    def pause(self, host: str, seconds: float) -> None:
        self._paused_until[host] = max(self._paused_until.get(host, 0), time.monotonic() + seconds)

    def is_paused(self, host: str) -> bool:
        return time.monotonic() < self._paused_until.get(host, 0)


@dataclass(frozen=True)
class SharedPacer:
    """A `Pacer` that lives in a Ray actor."""

    actor: Any

    def reserve(self, host: str, gap: float) -> float:
        return _answer(self.actor.reserve.remote(host, gap))

    def pause(self, host: str, seconds: float) -> None:
        _answer(self.actor.pause.remote(host, seconds))

    def is_paused(self, host: str) -> bool:
        return _answer(self.actor.is_paused.remote(host))


def _answer(call: Any) -> Any:
    import ray

    return ray.get(call)


Pace = Pacer | SharedPacer
