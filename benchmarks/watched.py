"""A process whose memory is watched."""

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
        threading.Thread(target=self._watch, args=[psutil.Process(self.pid)], daemon=True).start()

    def take_peak(self) -> int:
        """In bytes, since it was last taken."""
        peak, self._peak = self._peak, 0
        return peak

    def _watch(self, root: psutil.Process) -> None:
        while self.returncode is None:
            with contextlib.suppress(psutil.Error):
                now = sum(process.memory_info().rss for process in (root, *root.children(recursive=True)))
                self._peak = max(self._peak, now)
            time.sleep(1)
