"""The calls that go by certain words, found by parsing as little as can be."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.endpoints.clients import naming
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import ancestors, bound, field_frame
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import Class, Frame, Instance, Site
from contractlint.ir import form
from contractlint.ir.form import Definition
from contractlint.languages.table import open_module

_COMMON = frozenset(
    {"get", "delete", "head", "options", "stream", "raw", "list", "update", "create", "remove"}
)
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__|e2e|cypress)/|[._](?:test|spec|cy)\.|(?:^|/)test_")
_LONGEST_LINE = 5000
"""A file whose lines are longer on average is a bundle, and not source."""


class Sites:
    def __init__(self, tracer: Tracer, libraries: Libraries, files: Sequence[str], wanted: set[str]) -> None:
        self._tracer = tracer
        self._libraries = libraries
        self._texts: dict[str, str] = {}
        for path in files:
            with suppress(InputError):
                text = tracer.project.source(path).text
                is_source = len(text) < _LONGEST_LINE * (text.count("\n") + 1) and ".min." not in path
                if is_source and (path in wanted or not _TEST.search(path)):
                    self._texts[path] = text
        self._callers: dict[str, list[Site]] = {}

    def of_libraries(self) -> Iterator[Site]:
        libraries = self._libraries
        signed = {path for client, paths in libraries.signed.items() if client.methods for path in paths}
        names = self._with_aliases(libraries.functions)
        defaults = (path for path in signed if re.search(r"\.(?:create|extend)\(", self._texts.get(path, "")))
        names |= self._default_imports(defaults)
        return self._sites(names | libraries.methods, signed)

    def of_functions(self, frames: Sequence[Frame]) -> Iterator[Site]:
        names: set[str] = set()
        for frame in frames:
            names |= naming.names_of(frame)
            if frame.parent and naming.is_returned(frame):
                names |= self._results_of(naming.names_of(frame.parent))
        tops = (frame for frame in frames if frame.parent and frame.parent.parent is None)
        names |= self._default_imports({frame.code.span.source.path for frame in tops})
        homes = {frame.code.span.source.path for frame in frames}
        return self._sites(self._with_aliases(names - {"default"}), homes)

    def is_used(self, frame: Frame, receiver: Instance | None) -> bool:
        """Whether the name of the function around a call stands anywhere else."""
        functions = [outer for outer in frame.outward() if isinstance(outer.code, form.Function)]
        if not functions or getattr(functions[-1].code, "decorators", ()):
            return True
        names, span = naming.names_of(functions[-1]), functions[-1].code.span
        if (
            not names
            or "default" in names
            or "default" in span.source.text[max(0, span.start - 9) : span.start]
        ):
            return True
        if receiver:
            return any(self._is_called_on(name, receiver) for name in names)
        return any(
            len(list(zip(naming.offsets(self._all_text, name), "12", strict=False))) > 1 for name in names
        )

    @cached_property
    def _all_text(self) -> str:
        """With the templates, from which a component's methods are called."""
        project, texts = self._tracer.project, list(self._texts.values())
        for path in project.files_matching("**/*.html"):
            with suppress(InputError):
                texts.append(project.source(path).text)
        return "\n".join(texts)

    def _is_called_on(self, name: str, receiver: Instance) -> bool:
        if name not in self._callers:
            self._callers[name] = list(self._sites({name}, set()))
        wanted = getattr(receiver.of, "form", None)
        for closure in (closure for site in self._callers[name] for closure in closures(site.callee)):
            named = getattr(closure.receiver, "of", None)
            if isinstance(named, Class) and any(
                getattr(above, "form", None) is wanted for above in ancestors(named)
            ):
                return True
        return False

    def _with_aliases(self, names: set[str]) -> set[str]:
        found, fresh = set(names), set(names)
        for _ in range(2):
            fresh = {
                alias
                for name in fresh - _COMMON
                for text in self._texts.values()
                if name in text
                for alias in naming.aliases(text, name, naming.offsets(text, name))
            } - found
            found |= fresh
        return found

    def _results_of(self, makers: set[str]) -> set[str]:
        """The names that are given to what some functions return."""
        return {
            name
            for maker in makers
            for text in self._texts.values()
            for start in naming.offsets(text, maker)
            if (name := naming.assigned_name(text, start))
        }

    def _default_imports(self, paths: Iterable[str]) -> set[str]:
        exporters = [
            path for path in paths if re.search("export default|module.exports", self._texts.get(path, ""))
        ]
        return {
            name
            for path in exporters
            for text in self._texts.values()
            for name in naming.default_imports(text, path)
        }

    def _sites(self, names: set[str], homes: set[str]) -> Iterator[Site]:
        """A common word counts anywhere in `homes`, and elsewhere only where the text suggests a request."""
        for path, text in self._texts.items() if names else ():
            ends = sorted(
                start + len(name)
                for name in names
                if name in text
                for start in naming.offsets(text, name)
                if naming.is_called(
                    text,
                    start + len(name),
                    name in self._libraries.functions | self._libraries.methods and path in homes,
                )
                and (
                    (name not in _COMMON and name not in self._libraries.methods)
                    or naming.suggests_request(text, start, name, is_home=path in homes)
                )
            )
            if ends:
                with suppress(InputError):
                    for definition in open_module(self._tracer.project, path).outline():
                        if definition.kind not in ("type", "enum") and _holds(definition.extent, ends):
                            for frame in self._frames(definition, ends):
                                yield from _calls(frame, ends)

    def _frames(self, definition: Definition, ends: list[int]) -> Iterator[Frame]:
        tracer = self._tracer
        origin = (
            tracer.origin_of(definition, definition.span)
            if definition.kind in ("function", "class")
            else None
        )
        if not isinstance(origin, Class):
            yield from [enter(closure) for closure in closures(origin)] or [tracer.frame_of(definition)]
            return
        for member in origin.form.definitions:
            if _holds(member.extent, ends) and member.kind == "function":
                yield from map(enter, closures(bound(origin, member, instance_of(origin))))
            elif _holds(member.extent, ends):
                yield field_frame(origin, member, instance_of(origin))


def _calls(frame: Frame, ends: list[int]) -> Iterator[Site]:
    """The calls whose callee, or one of whose arguments, ends at one of the places."""
    flow = flow_of(frame.code)
    for call in flow.calls:
        if any(node.span.end in ends for node in (call.callee, *call.arguments[:1])):
            yield frame.site(call)
    for function in flow.functions:
        if _holds(function.span, ends):
            for closure in closures(frame.trace(function)):
                yield from _calls(enter(closure), ends)


def _holds(span: Span, ends: list[int]) -> bool:
    index = bisect_left(ends, span.start + 1)
    return index < len(ends) and ends[index] <= span.end
