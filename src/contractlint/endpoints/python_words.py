"""The strings that a Python server writes under one name, for a field whose type is only `str`."""

from collections.abc import Iterator
from functools import cache

from contractlint.core.source import Span
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.search import frames_mentioning, modules_mentioning, words
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Attribute, Frame, Literal, Origin, alternatives, items_of
from contractlint.ir import form
from contractlint.languages.suffixes import PYTHON_SUFFIXES
from contractlint.project.checkout import Project


class WrittenWords:
    """A value reaches a response through rows and services that cannot be followed, but keeps its name."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.under = cache(self._under)

    def _under(self, field: Span) -> dict[str, Span]:
        """`field` is the name in the model. One of a single word, such as `status`, is used for too much."""
        name, scope, tracer = field.text, self._project.service(Scope), self._project.service(Tracer)
        if not (
            name.isidentifier() and "_" in name.strip("_") and field.source.path.endswith(PYTHON_SUFFIXES)
        ):
            return {}
        home = scope.package_of(field.source.path)
        paths = [
            path
            for path in scope.files(["**"])
            if path.endswith(PYTHON_SUFFIXES) and scope.package_of(path) == home
        ]
        return {
            literal.value: literal.span
            for module in modules_mentioning(tracer, paths, name)
            for frame in frames_mentioning(tracer, module, words([name]))
            for value in _held_by(name, frame)
            for literal in _strings(value)
        }


def _held_by(name: str, frame: Frame) -> Iterator[Origin]:
    for call in flow_of(frame.code).calls:
        for part in call.keywords.parts if call.keywords else ():
            if isinstance(part, form.Property) and getattr(part.key, "value", None) == name:
                yield frame.trace(part.value)
    # A value that the code tests for is one that it may hold.
    for test in flow_of(frame.code).operations:
        if test.operator in ("==", "in") and test.operands[0].span.text.rpartition(".")[2] == name:
            other = frame.trace(test.operands[1])
            yield from items_of(other) if test.operator == "in" else [other]


def _strings(value: Origin) -> Iterator[Literal]:
    for option in alternatives(value):
        if isinstance(option, Attribute) and option.name == "value":
            yield from _strings(option.owner)
        elif isinstance(option, Literal) and isinstance(option.value, str) and option.value:
            yield option
