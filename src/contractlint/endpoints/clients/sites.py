"""The calls that go by certain words, found by parsing as little as can be."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

from contractlint.core.errors import InputError
from contractlint.core.source import Source, Span
from contractlint.endpoints.clients import naming
from contractlint.endpoints.clients.aliases import with_aliases
from contractlint.endpoints.clients.fetch import transport_names
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.markup_code import expressions_around, frame_in_markup
from contractlint.endpoints.clients.parents import elements_in
from contractlint.endpoints.clients.plugins import callable_names
from contractlint.endpoints.clients.scans import scan
from contractlint.endpoints.clients.texts import Texts
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import bound, field_frame
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import Class, Frame, Site
from contractlint.ir.form import Definition
from contractlint.ir.modules import Module
from contractlint.languages.table import open_module
from contractlint.languages.typescript.template_tags import unclosed_tags

_MAKES_A_CLIENT = re.compile(r"\.(?:create|extend)\(")
_Finder: TypeAlias = Callable[[Frame, list[int]], Iterator[Site]]


class Sites:
    def __init__(self, tracer: Tracer, libraries: Libraries, texts: Texts) -> None:
        self._tracer = tracer
        self._libraries = libraries
        self._texts = texts
        self.damaged: dict[str, Span] = {}
        """The syntax error of each file in which one may hide a call."""

    def of_libraries(self) -> Iterator[Site]:
        libraries, texts = self._libraries, self._texts
        signed = {path for client, paths in libraries.signed.items() if client.methods for path in paths}
        makers = list(texts.matching(_MAKES_A_CLIENT, signed))
        names = (
            with_aliases(texts, libraries.functions)
            | texts.default_imports(makers)
            | texts.results_of(texts.client_hooks(makers))
            | callable_names(libraries)
            | transport_names(libraries)
        )
        return self.named(names | libraries.methods, signed)

    def of_functions(self, frames: Sequence[Frame]) -> Iterator[Site]:
        return self.named(self._names_of(frames), {frame.code.span.source.path for frame in frames})

    def of_components(self, frames: Sequence[Frame]) -> Iterator[Site]:
        return self.rendering(self._names_of(frames))

    def _names_of(self, frames: Sequence[Frame]) -> set[str]:
        names: set[str] = set()
        for frame in frames:
            names |= naming.names_of(frame)
            if frame.parent and naming.is_returned(frame):
                names |= self._texts.results_of(naming.names_of(frame.parent))
        tops = (frame for frame in frames if frame.parent and frame.parent.parent is None)
        names |= self._texts.default_imports({frame.code.span.source.path for frame in tops})
        names |= self._texts.default_imports(self._texts.exporting_by_default(names - {"default"}))
        return with_aliases(self._texts, names - {"default"})

    def rendering(self, names: set[str]) -> Iterator[Site]:
        """The JSX elements of these names. In `<Theme.Provider>`, either word counts."""
        ends_in: dict[str, list[int]] = {}
        for name in sorted(name for name in names if name[:1].isupper()):
            for path in self._texts.naming(name):
                ends_in.setdefault(path, []).extend(_tags(self._tracer.project, path, name))
        return self._at(ends_in, _elements)

    def named(self, names: set[str], homes: set[str]) -> Iterator[Site]:
        """`homes` are the files that declare or import what is looked for."""
        ends_in: dict[str, list[int]] = {}
        project = self._tracer.project
        for name in sorted(names):
            is_method = name in self._libraries.methods
            for path in self._texts.naming(name):
                ends_in.setdefault(path, []).extend(_places(project, path, name, is_method, path in homes))
        for path in self._texts.holding("](", "]<") if "post" in names else ():
            ends_in.setdefault(path, []).extend(_chosen_by_name(project, path))
        yield from self._at(ends_in, _calls)

    def _at(self, ends_in: dict[str, list[int]], find: _Finder) -> Iterator[Site]:
        for path, ends in sorted(ends_in.items()):
            if ends := sorted(ends):
                try:
                    yield from self._in_file(path, ends, find)
                except InputError as error:
                    self.damaged.setdefault(path, error.span or Source(path, "").span())

    def _in_file(self, path: str, ends: list[int], find: _Finder) -> Iterator[Site]:
        module, unseen = open_module(self._tracer.project, path), set(ends)
        for frame in chain(self._in_script(module, ends), self._in_markup(module, ends)):
            for site in (site for inner in _within(frame, ends) for site in find(inner, ends)):
                unseen -= {node.span.end for node in (site.form.callee, *site.form.arguments[:1])}
                yield site
        for tag in unclosed_tags(module.source):
            if module.syntax_error_over(tag.end):
                self.damaged.setdefault(path, tag)
        for damage in filter(None, map(module.syntax_error_over, sorted(unseen))):
            self.damaged.setdefault(path, damage)

    def _in_script(self, module: Module, ends: list[int]) -> Iterator[Frame]:
        for definition in module.outline():
            if definition.kind not in ("type", "enum") and _holds(definition.extent, ends):
                yield from self._frames(definition, ends)

    def _in_markup(self, module: Module, ends: list[int]) -> Iterator[Frame]:
        for expression in expressions_around(module.source, ends):
            try:
                yield frame_in_markup(self._tracer, expression)
            except InputError as error:
                self.damaged.setdefault(module.source.path, error.span or expression.span)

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


@scan
def _places(text: str, name: str, is_method: bool, is_home: bool) -> list[int]:
    """Where the name ends. A common one counts only where the text around it suggests a request."""
    may_be_passed = is_home and is_method
    is_common = is_method or name in naming.COMMON
    return [
        start + len(name)
        for start in naming.offsets(text, name)
        if naming.is_called(text, start, start + len(name), may_be_passed)
        and (not is_common or naming.suggests_request(text, start, name, is_home=is_home))
    ]


@scan
def _tags(text: str, name: str) -> list[int]:
    pattern = rf"<(?:[\w$]+\.)*{re.escape(name)}(?:\.Provider)?(?=[\s/><])"
    return [found.end() for found in re.finditer(pattern, text)]


@scan
def _chosen_by_name(text: str) -> list[int]:
    return [found.end() for found in naming.CHOSEN_BY_NAME.finditer(text)]


def _calls(frame: Frame, ends: list[int]) -> Iterator[Site]:
    """The calls whose callee, or one of whose arguments, ends at one of the places."""
    for call in flow_of(frame.code).calls:
        if any(node.span.end in ends for node in (call.callee, *call.arguments[:1])):
            yield frame.site(call)


def _elements(frame: Frame, ends: list[int]) -> Iterator[Site]:
    return (frame.site(element) for element in elements_in(frame.code) if element.callee.span.end in ends)


def _within(frame: Frame, ends: list[int]) -> Iterator[Frame]:
    """A frame, and those of the functions inside it that hold one of the places."""
    yield frame
    for function in flow_of(frame.code).functions:
        if _holds(function.span, ends):
            for closure in closures(frame.trace(function)):
                yield from _within(enter(closure), ends)


def _holds(span: Span, ends: list[int]) -> bool:
    index = bisect_left(ends, span.start + 1)
    return index < len(ends) and ends[index] <= span.end
