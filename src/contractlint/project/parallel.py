"""Spreads work over the cores. `multiprocessing` is not used: importing it costs as much as a small check."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Sequence[Item]], list[Result]]

_MAX_WORKERS = 16
_BATCHES_PER_SHARE = 4
_SPAWN_COST = 5
"""How many times more work it takes to repay a new interpreter than a fork."""
_WORKER = """import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from contractlint.project.parallel import serve
serve(*pickle.load(sys.stdin.buffer), sys.stdout.buffer)"""


def map_in_parallel(work: Work[Item, Result], items: Sequence[Item], share: int) -> Iterator[Result]:
    """The results of `work`, which takes a batch of items and gives one result for each, in order.

    `share` is the fewest items that repay a worker. Results arrive while the workers go on. `work` must be
    picklable, as a module's function or a `partial` of one is. What a worker fails to do is done here.
    """
    forks = can_fork()
    workers = min(core_count(), _MAX_WORKERS, len(items) // (share if forks else share * _SPAWN_COST))
    size = max(1, share // _BATCHES_PER_SHARE)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    if workers < 2:
        for batch in batches:
            yield from work(batch)
        return
    yield from work(batches.pop(0))  # What this imports and compiles, forked workers inherit.
    with ExitStack() as stack:
        pipes: dict[int, IO[bytes]] = {}
        for worker in range(workers):
            with suppress(OSError):
                pipes[worker] = stack.enter_context(
                    (_fork if forks else _spawn)(work, batches[worker::workers])
                )
        for index, batch in enumerate(batches):
            try:
                results = pickle.load(pipes[index % workers])
            except (KeyError, EOFError, pickle.UnpicklingError):
                pipes.pop(index % workers, None)
                results = work(batch)
            yield from results


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    threading = sys.modules.get("threading")
    return sys.platform == "linux" and (threading is None or threading.active_count() == 1)


def serve(work: Work[Any, Any], batches: list[Sequence[Any]], pipe: IO[bytes]) -> None:
    for batch in batches:
        pickle.dump(work(batch), pipe)
        pipe.flush()


@contextmanager
def _fork(work: Work[Any, Any], batches: list[Sequence[Any]]) -> Iterator[IO[bytes]]:
    reading, writing = os.pipe()
    with open(reading, "rb") as answers:
        with open(writing, "wb") as pipe:
            process = os.fork()
            if not process:
                try:
                    answers.close()
                    serve(work, batches, pipe)
                finally:
                    os._exit(0)
        try:
            yield answers
        finally:
            answers.close()
            with suppress(ChildProcessError):
                os.waitpid(process, 0)


@contextmanager
def _spawn(work: Work[Any, Any], batches: list[Sequence[Any]]) -> Iterator[IO[bytes]]:
    import subprocess
    import tempfile

    # A file, so that starting one worker need not wait for another to read. With -P, no module of the
    # checked folder can stand in for one of ours.
    with tempfile.TemporaryFile() as orders:
        pickle.dump([path for path in sys.path if path], orders)
        pickle.dump((work, batches), orders)
        orders.seek(0)
        command = [sys.executable, "-P", "-c", _WORKER]
        with subprocess.Popen(
            command, stdin=orders, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            assert process.stdout
            yield process.stdout
