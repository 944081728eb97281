"""The libraries that a checkout uses, and the words by which their calls are looked for."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.clients.texts import Texts
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.search import frames_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Frame, Origin, Site
from contractlint.languages.table import load, open_module

T = TypeVar("T")
_MAX_DEPTH = 4


class Client(Struct, frozen=True):
    language: str
    signs: tuple[str, ...]
    """Some file of a checkout that uses the library holds one of these texts."""
    read: str
    """A function from a `Site`, its callee and the `Libraries` to a `Request`; None for any other call."""
    functions: tuple[str, ...] = ()
    """The names that it is called by, which little else has."""
    methods: tuple[str, ...] = ()
    """Those as common as `get`. In a file with no sign they count only where the text suggests a request."""


class Libraries:
    def __init__(self, signed: Mapping[Client, Sequence[str]], texts: Texts) -> None:
        self.texts = texts
        self.signed = signed
        """Each library, with the files that hold one of its signs."""
        self.functions = {name for client in signed for name in client.functions}
        self.methods = {name for client in signed for name in client.methods}
        self.entered: set[object] = set()
        """The functions that a library was seen to call, as SWR calls a fetcher."""
        self._found: dict[object, Any] = {}
        self._readers = [load(client.read) for client in signed]

    def read(self, site: Site, callee: Origin) -> Request | None:
        return next(filter(None, (read(site, callee, self) for read in self._readers)), None)

    def once(self, find: "Callable[[Libraries], T]") -> T:
        """What a library looks for in the whole checkout, such as its global settings."""
        if find not in self._found:
            self._found[find] = find(self)
        found: T = self._found[find]
        return found

    def frames_matching(self, pattern: re.Pattern[str], *words: str) -> Iterator[Frame]:
        """The statements and functions whose text matches, in the files that hold one of the words."""
        project = self.texts.project
        for path in self.texts.matching(pattern, self.texts.holding(*words)):
            with suppress(InputError):
                yield from frames_mentioning(project.service(Tracer), open_module(project, path), pattern)

    def requests_within(self, frame: Frame, depth: int = 0) -> Iterator[Request]:
        """What a function sends, itself or through the functions that it calls."""
        for site in map(frame.site, flow_of(frame.code).calls):
            if request := self.read(site, site.callee):
                self.entered.update(outer.code for outer in frame.callers())
                yield request
            for closure in closures(site.callee) if depth < _MAX_DEPTH else ():
                if can_enter(closure, frame):
                    yield from self.requests_within(enter(closure, site), depth + 1)
