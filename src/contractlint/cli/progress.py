"""A progress bar on stderr, for runs that take a while and only on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

    from contractlint.core.progress import Progress

_QUIET_SECONDS = 0.5
_SECONDS_PER_FRAME = 0.1


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """Gives the function to call with progress. The bar appears only once the run has taken a while."""
    due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
    bar: Bar | None = None

    def show(stage: str, done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() >= due:
            bar = bar or stack.enter_context(_new_bar())
            bar.update(bar.task_ids[0], description=stage, completed=done, total=total, refresh=True)
            due = time.monotonic() + _SECONDS_PER_FRAME

    with ExitStack() as stack:
        yield show


def _new_bar() -> "Bar":
    from rich.console import Console
    from rich.progress import Progress as Bar

    # Without a thread of its own, so that workers can still be forked.
    bar = Bar(console=Console(stderr=True), transient=True, auto_refresh=False)
    bar.add_task("")
    return bar
