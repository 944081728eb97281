"""Runs a job on a twin of the project: on another core, or not at all if its files are unchanged.

The twin shares no memo with the project, so the job rests on just what it read itself. Its result is packed.
Calling a function inside that result is a *question* to the job. The cache keeps every reply, and a question
that it has not heard before starts the job again.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, Generic, TypeVar

from msgspec import Struct, field

from contractlint.core.source import SUPPRESSION_MARK, Source
from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.derived import Derived
from contractlint.project.disk import digest
from contractlint.project.memory import InexactRecall, is_remembering, readers_of, renew
from contractlint.project.packing import Packed, Packer, Unpacker, Vocabulary
from contractlint.project.parallel import Companion
from contractlint.project.search import WordIndex, WordSearch

T = TypeVar("T")
MANY_FILES = 50
"""A job over this many is large."""
_MAX_AHEAD = 200_000
"""Of the objects that are worked out before anyone asks. A type can unfold without end."""


class Job(Struct, Generic[T]):
    name: str
    """Of its entry in the cache."""
    statement: str
    """All that its result depends on, besides the project's files."""
    run: Callable[[Project], T]
    vocabulary: Vocabulary
    prepare: Callable[[Any], Any] = lambda value: value
    """Gives what to pack in the place of an object. This is where `Ahead` is put in."""
    view_of: Callable[[Source], Source] = lambda source: source
    """Gives the object that spans refer to, for a file as it was read."""
    shared_modules: tuple[str, ...] = ()
    """Both processes will need these, so they are imported once, before the fork."""


class Ahead(Struct, Generic[T], eq=False):
    """A function that will probably be called, so that its answer is sent along at once."""

    function: Callable[[], T]

    def __call__(self) -> T:
        return self.function()


class _Question(Struct, frozen=True, array_like=True):
    handle: int
    method: str = "__call__"
    arguments: Packed = field(default_factory=lambda: ["tuple"])

    @property
    def key(self) -> str:
        return ascii((self.handle, self.method, self.arguments))


_RUN = _Question(-1)


class _Reply(Struct, array_like=True):
    rows: list[Packed]
    answers: dict[str, Packed]
    """By the key of each question: the one that was put, and those that were answered ahead."""
    sources: dict[str, bool] = {}
    """The files that running the job read, each with whether it may hold a suppression."""


class _Footing(Struct, array_like=True):
    """All that the replies rest on."""

    inputs: cache.Inputs
    indexes: dict[bytes, WordIndex]


class _Transcript(Struct, array_like=True):
    statement: bytes
    turns: list[tuple[_Question, _Reply]] = []
    footing: _Footing | None = None


class Pending(Generic[T]):
    """A job that has been started, or whose replies have been recalled."""

    def __init__(self, project: Project, job: Job[T], *, is_large: bool) -> None:
        """Only a large job repays a process of its own."""
        self._project, self._job = project, job
        statement = digest(ascii((job.statement, project.all_files, project.exclude)).encode())
        self._transcript = self._recall(statement) or _Transcript(statement)
        self._has_read_more = False
        self._is_adopted = True
        """Nothing rests on a recalled job before its result is asked for."""
        self._answers: dict[str, Packed] = {}
        self._unpacker = Unpacker(job.vocabulary, self._open_file, partial(_Handle, self.ask))
        self._packer = Packer(job.vocabulary, project, job.prepare)
        self._worker: _Worker | None = None
        self._companion: Companion[_Question | None, Any] | None = None
        for _, reply in self._transcript.turns:
            self._learn(reply)
        # A past revision reads through one git process, which two of ours cannot share.
        if not self._transcript.turns and is_large and project.present is project:
            for module in job.shared_modules:
                import_module(module)
            self._companion = Companion.started(_Worker(project, job).reply, _RUN)
        readers_of(project).append(self)

    def result(self) -> T:
        self._is_adopted = False
        value: T = self._answer(_RUN)
        sources = self._transcript.turns[0][1].sources
        self._project.count_once("files", dict.fromkeys(sources, 1))
        for path in (path for path, is_marked in sources.items() if is_marked):
            self._project.source(path)
        return value

    def ask(self, handle: int, method: str, *arguments: object) -> Any:
        packed = self._packer.pack(arguments)
        assert not self._packer.take_rows(), "a question takes only plain values"
        return self._answer(_Question(handle, method, packed))

    def settle(self) -> None:
        """Makes the project's work rest on all that the job has read so far, and stores the replies."""
        project, transcript = self._project, self._transcript
        if self._has_read_more:
            transcript.footing = self._put(None)
            self._has_read_more = self._is_adopted = False
            cache.store(project, self._job.name, transcript)
        if transcript.footing and not self._is_adopted:
            cache.adopt(project, transcript.footing.inputs)
            project.service(WordSearch).adopt(transcript.footing.indexes, self._job.name)
            self._is_adopted = True

    def close(self) -> None:
        if self._companion:
            self._companion.close()
            self._companion = None

    def _recall(self, statement: bytes) -> _Transcript | None:
        """Only a caller that remembers its work is ready to start again after `InexactRecall`."""
        project = self._project
        stored = cache.load(project, self._job.name, _Transcript) if is_remembering(project) else None
        if not (stored and stored.footing and stored.statement == statement):
            return None
        renewed = renew(project, stored.footing.inputs)
        is_unchanged = project.service(WordSearch).is_unchanged
        if renewed is None or not all(map(is_unchanged, stored.footing.indexes.values())):
            return None
        if renewed:
            cache.store(project, self._job.name, stored)
        return stored

    def _answer(self, question: _Question) -> Any:
        key = question.key
        if key not in self._answers:
            self._has_read_more = True
            reply = self._put(question)
            self._transcript.turns.append((question, reply))
            self._learn(reply)
        return self._unpacker.unpack(self._answers[key])

    def _learn(self, reply: _Reply) -> None:
        self._unpacker.add_rows(reply.rows)
        self._answers |= reply.answers

    def _put(self, question: _Question | None) -> Any:
        """What the other process fails to do is done here, where an error can be raised."""
        if self._companion and (reply := self._companion.reply_to(question)):
            return reply
        self.close()
        if self._worker is None:
            worker = _Worker(self._project, self._job)
            # The same questions in the same order give each object the number that it had.
            if any(worker.reply(earlier) != reply for earlier, reply in self._transcript.turns):
                cache.discard(self._project, self._job.name)
                raise InexactRecall
            self._worker = worker
        return self._worker.reply(question)

    def _open_file(self, path: str) -> Source:
        return self._job.view_of(self._project.source(path))


class _Handle:
    """Stands for a function, or an object with methods, that stayed with the job."""

    def __init__(self, ask: Callable[..., Any], number: int) -> None:
        self._ask, self._number = ask, number

    def __call__(self, *arguments: object) -> Any:
        return self._ask(self._number, "__call__", *arguments)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)
        return partial(self._ask, self._number, method)


class _Worker:
    """The side that runs the job, in this process or another."""

    def __init__(self, project: Project, job: Job[Any]) -> None:
        self._twin, self._job = project.twin(), job
        self._packer = Packer(job.vocabulary, self._twin, job.prepare)
        self._unpacker = Unpacker(job.vocabulary, self._twin.source, self._packer.objects.__getitem__)
        self._looked_at = 0

    def reply(self, question: _Question | None) -> _Reply | _Footing:
        """Without a question, what the replies so far rest on."""
        if question is None:
            self._twin.service(Derived).save()
            is_shared, scanned = self._twin.dependencies.is_shared, self._twin.seen.scanned
            inputs = cache.observed(self._twin, is_shared)
            inputs.scanned = {key: scanned[key] for key in scanned if not is_shared(key.partition("\0")[0])}
            return _Footing(inputs, self._twin.service(WordSearch).indexes)
        packer = self._packer
        answers = {question.key: packer.pack(self._answer(question))}
        while self._looked_at < min(len(packer.objects), _MAX_AHEAD):
            number, self._looked_at = self._looked_at, self._looked_at + 1
            if isinstance(ahead := packer.objects[number], Ahead):
                with suppress(Exception):  # It fails again if it is asked for, and otherwise does not matter.
                    answers[_Question(number).key] = packer.pack(ahead())
        sources = self._twin.sources if question.handle == _RUN.handle else {}
        marked = {path: SUPPRESSION_MARK in source.text for path, source in sources.items()}
        return _Reply(packer.take_rows(), answers, marked)

    def _answer(self, question: _Question) -> object:
        if question.handle == _RUN.handle:
            return self._job.run(self._twin)
        method = getattr(self._packer.objects[question.handle], question.method)
        return method(*self._unpacker.unpack(question.arguments))
