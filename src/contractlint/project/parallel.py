"""Spreads work over the cores.

With the standard library's process pool, a check of imports without a cache is 10 to 14% slower. Where that
pool cannot fork, its workers also import the caller's main script again.

The numbers of all batches wait in one pipe, from which each worker takes the next when it is free. Where
workers are forked, the caller is one of them, and takes a batch whenever no result is waiting for it.
"""

import os
import pickle
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import IO, Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Sequence[Item]], list[Result]]
_Batches = list[Sequence[Any]]
_Done = tuple[int, list[Any]]
"""The number of a batch, and its results."""

_MAX_WORKERS = 16
_MAX_BATCHES = 1000
"""Their numbers, of two bytes each, fit the smallest pipe."""
_BATCHES_PER_SHARE = 4
_SPAWN_COST = 5
"""How many times more work it takes to repay a new interpreter than a fork."""
_PIPE_BYTES = 2**20
_WORKER = """import pickle, sys
orders = open(sys.argv[1], "rb")
sys.path[:] = pickle.load(orders)
from contractlint.project.parallel import numbers_in, serve
serve(*pickle.load(orders), numbers_in(0), sys.stdout.buffer)"""


def map_in_parallel(work: Work[Item, Result], items: Sequence[Item], share: int) -> Iterator[Result]:
    """The results of `work`, which takes a batch of items and gives one result for each, in order.

    `share` is the fewest items that repay a worker. Results arrive while the workers go on. `work` must be
    picklable, as a module's function or a `partial` of one is. What a worker fails to do is done here.
    """
    forks = can_fork()
    workers = min(core_count(), _MAX_WORKERS, len(items) // (share if forks else share * _SPAWN_COST))
    size = max(share // _BATCHES_PER_SHARE, len(items) // _MAX_BATCHES + 1)
    if workers < 2:
        for start in range(0, len(items), size):
            yield from work(items[start : start + size])
        return
    first = work(items[:1])  # What this imports and compiles, forked workers inherit.
    batches: _Batches = [items[start : start + size] for start in range(1, len(items), size)]
    with ExitStack() as stack:
        try:
            arrivals = (_fork if forks else _spawn)(stack, workers, work, batches)
        except OSError:
            arrivals = iter(())
        yield from first
        done: dict[int, list[Result]] = {}
        for number, batch in enumerate(batches):
            while number not in done and (arrival := next(arrivals, None)):
                done[arrival[0]] = arrival[1]
            yield from done.pop(number) if number in done else work(batch)


class Companion(Generic[Item, Result]):
    """A forked process that replies to one request after another, and keeps its state between them."""

    @classmethod
    def started(cls, reply: Callable[[Item], Result], first: Item) -> "Companion[Item, Result] | None":
        """It sets to work on `first`, which must be asked for first. None where no core can be had."""
        with suppress(OSError):
            return cls(reply, first) if can_fork() and core_count() > 1 else None
        return None

    def __init__(self, reply: Callable[[Item], Result], first: Item) -> None:
        stack = ExitStack()
        self.close = weakref.finalize(self, _close_in, os.getpid(), stack)
        self._owner, self._is_busy = os.getpid(), True
        requests, self._requests = _pipe(stack)
        self._replies, replies = _pipe(stack)
        if not (process := os.fork()):
            try:
                self._requests.close()
                self._replies.close()
                _send(replies, reply(first))
                while request := _receive(requests):
                    _send(replies, reply(*request))
            finally:
                os._exit(0)
        stack.callback(_end, process)
        requests.close()
        replies.close()

    def reply_to(self, request: Item) -> Result | None:
        """None if the process has failed, or belongs to the one that this one was forked from."""
        with suppress(OSError):
            if os.getpid() == self._owner:
                if not self._is_busy:
                    _send(self._requests, (request,))
                self._is_busy = False
                reply: Result | None = _receive(self._replies)
                return reply
        return None


def _close_in(owner: int, stack: ExitStack) -> None:
    with suppress(OSError):
        if os.getpid() == owner:
            stack.close()


def _pipe(stack: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return stack.enter_context(open(reading, "rb", buffering=0)), stack.enter_context(open(writing, "wb"))


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    threading = sys.modules.get("threading")
    return sys.platform == "linux" and (threading is None or threading.active_count() == 1)


def numbers_in(queue: int) -> Iterator[int]:
    """Takes one batch's number after another, until none is left."""
    while taken := os.read(queue, 2):
        yield int.from_bytes(taken)


def serve(work: Work[Any, Any], batches: _Batches, numbers: Iterable[int], pipe: IO[bytes]) -> None:
    for number in numbers:
        _send(pipe, (number, work(batches[number])))


def _send(pipe: IO[bytes], value: object) -> None:
    message = pickle.dumps(value)
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    """None once the other process has ended, for whatever reason."""

    def read(size: int) -> bytearray:
        data = bytearray()
        while len(data) < size and (more := os.read(pipe.fileno(), min(size - len(data), _PIPE_BYTES))):
            data += more
        return data

    try:
        return pickle.loads(read(int.from_bytes(read(8))))
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        return None


def _queue_of(stack: ExitStack, batches: _Batches) -> int:
    reading, writing = os.pipe()
    stack.callback(os.close, reading)
    with open(writing, "wb") as pipe:
        pipe.writelines(number.to_bytes(2) for number in range(len(batches)))
    return reading


def _fork(stack: ExitStack, workers: int, work: Work[Any, Any], batches: _Batches) -> Iterator[_Done]:
    import fcntl
    import select

    numbers = numbers_in(_queue_of(stack, batches))
    pipes: dict[int, IO[bytes]] = {}
    poll = select.poll()
    for first in islice(numbers, workers - 1):
        reading, writing = os.pipe()
        pipes[reading] = stack.enter_context(open(reading, "rb", buffering=0))  # noqa: SIM115
        with open(writing, "wb") as pipe:
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            if not (process := os.fork()):
                try:
                    for unused in pipes.values():
                        unused.close()
                    serve(work, batches, chain([first], numbers), pipe)
                finally:
                    os._exit(0)
        stack.callback(_end, process)
        poll.register(reading, select.POLLIN)

    def arrivals() -> Iterator[_Done]:
        while pipes:
            if not poll.poll(0) and (number := next(numbers, None)) is not None:
                yield number, work(batches[number])
                continue
            for ready, _ in poll.poll():
                if done := _receive(pipes[ready]):
                    yield done
                else:
                    poll.unregister(pipes.pop(ready))

    return arrivals()


def _end(process: int) -> None:
    with suppress(ChildProcessError, ProcessLookupError):
        if not os.waitpid(process, os.WNOHANG)[0]:
            os.kill(process, 9)
            os.waitpid(process, 0)


def _spawn(stack: ExitStack, workers: int, work: Work[Any, Any], batches: _Batches) -> Iterator[_Done]:
    from queue import SimpleQueue
    from subprocess import DEVNULL, PIPE, Popen
    from tempfile import TemporaryDirectory
    from threading import Thread

    orders = os.path.join(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)), "orders")
    with open(orders, "wb") as file:
        pickle.dump([path for path in sys.path if path], file)
        pickle.dump((work, batches), file)
    queue = _queue_of(stack, batches)
    arrived: SimpleQueue[_Done | None] = SimpleQueue()

    def listen(pipe: IO[bytes]) -> None:  # Windows cannot wait for several pipes at once.
        try:
            while done := _receive(pipe):
                arrived.put(done)
        finally:
            arrived.put(None)

    # With -P, no module of the checked folder can stand in for one of ours.
    command = [sys.executable, "-P", "-c", _WORKER, orders]
    for _ in range(workers):
        process = stack.enter_context(Popen(command, stdin=queue, stdout=PIPE, stderr=DEVNULL))
        listener = Thread(target=listen, args=[process.stdout], daemon=True)
        listener.start()
        stack.callback(listener.join)
        stack.callback(process.kill)
    return (done for _ in range(workers) for done in iter(arrived.get, None))
