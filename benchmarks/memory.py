"""The peak memory of a process together with its workers. Without Linux's /proc, that of the largest one."""

import os
import resource
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

SHORTEST_PAUSE, LONGEST_PAUSE = 0.002, 0.05


@contextmanager
def watch_memory(process, enabled):
    """Gives a function from the finished process's resource usage to its peak in megabytes."""
    samples = [0]
    done = threading.Event()

    def sample():
        started, parents = time.monotonic(), {}
        while not done.wait(min(SHORTEST_PAUSE + (time.monotonic() - started) / 50, LONGEST_PAUSE)):
            # Pss counts a page once, however many workers share it.
            shared = sum(_field(member, "smaps_rollup", "Pss") for member in _family(process, parents))
            samples.append(max(shared, _field(process, "status", "VmHWM")))

    def peak(usage):
        if sys.platform != "linux":
            return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        # A child inherits its parent's mark, so only a higher one is its own.
        own = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return max(*samples, usage.ru_maxrss if own else 0) / 2**10

    if enabled and sys.platform == "linux":
        threading.Thread(target=sample, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def _family(process, parents):
    for other in map(int, filter(str.isdigit, os.listdir("/proc"))):
        if other not in parents:
            parents[other] = _field(other, "status", "PPid")
    family = [process]
    for member in family:
        family.extend(other for other, parent in parents.items() if parent == member)
    return family


def _field(process, file, name):
    """A number from /proc, or 0 if the process has ended."""
    try:
        text = Path(f"/proc/{process}/{file}").read_text(errors="replace")
        return int(text.partition(f"\n{name}:")[2].split()[0])
    except (OSError, IndexError):
        return 0
