"""A process whose memory and processor time are watched."""

import contextlib
import subprocess
import threading
import time

import psutil


class Watched(subprocess.Popen):
    """Adds up the resident memory of it and its descendants each second. Pages that they share count for each."""

    def __init__(self, command: list, **options) -> None:
        super().__init__(command, **options)
        self._peak = 0
        self._spent: dict[psutil.Process, float] = {}
        threading.Thread(target=self._watch, args=[psutil.Process(self.pid)], daemon=True).start()

    @property
    def processor_seconds(self) -> float:
        """So far. It lacks up to the last second of each process that has ended."""
        return sum(self._spent.copy().values())

    def take_peak(self) -> int:
        """In bytes, since it was last taken."""
        peak, self._peak = self._peak, 0
        return peak

    def _watch(self, root: psutil.Process) -> None:
        while self.returncode is None:
            with contextlib.suppress(psutil.Error):
                processes = root, *root.children(recursive=True)
                self._spent |= {process: sum(process.cpu_times()[:2]) for process in processes}
                self._peak = max(self._peak, sum(process.memory_info().rss for process in processes))
            time.sleep(1)
