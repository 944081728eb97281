"""Whether a client ever reads, or itself sets, a field of one of its types.

Each mention of the name is traced. One on a value of another type does not count, and one on a value whose
type is not known does, since replies pass through hooks, stores and templates that cannot be followed.
"""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, TypeAlias

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.endpoints.payloads import is_open, shape_of
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.search import frames_mentioning, paths_mentioning, words
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form
from contractlint.languages.suffixes import COMPONENT_SUFFIXES, TEMPLATE_SUFFIXES
from contractlint.languages.table import language_of, open_module
from contractlint.project.checkout import Project
from contractlint.shapes.model import Field, Object
from contractlint.shapes.normal import normalize

Owner: TypeAlias = Literal["same", "other", "unknown"]
_MAX_TRACED_FILES = 6


class FieldUses:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._scope = project.service(Scope)
        self._files: dict[tuple[str, str], list[str]] = {}
        self._reads: dict[Span, Span | None] = {}

    def read_of(self, field: Field, caller: str) -> Span | None:
        """A place that reads it, in the package of the calling file or of the field."""
        if field.span not in self._reads:
            self._reads[field.span] = self._find_read(field, caller)
        return self._reads[field.span]

    def is_set(self, field: Field, caller: str) -> bool:
        """Whether the client gives such a key a value anywhere, as it does a field that is only its own."""
        name = re.escape(field.name)
        setting = re.compile(
            rf"""\.{name}\s*=(?!=)|(?<![\w$.?]){name}["']?:\s|[{{,]\s*{name}\s*(?:,|}}\s*[),;])"""
        )
        for path in self._mentioning(field, caller):
            source = self._project.source(path)
            for found in setting.finditer(source.text):
                if source is not field.span.source or abs(found.start() - field.span.start) > 1:
                    return True
        return False

    def _mentioning(self, field: Field, caller: str) -> list[str]:
        """The nearest first."""
        key = (self._scope.package_of(caller), self._scope.package_of(field.span.source.path))
        if key not in self._files:
            language = language_of(caller)
            suffixes = (*(language.suffixes if language else ()), *TEMPLATE_SUFFIXES)
            self._files[key] = [path for path in self._scope.files(["**"]) if path.endswith(suffixes)]
        found = paths_mentioning(self._project, self._files[key], field.name)
        return sorted(found, key=lambda path: (path != caller, -len(posixpath.commonpath([caller, path]))))

    def _find_read(self, field: Field, caller: str) -> Span | None:
        name = re.escape(field.name)
        access = re.compile(rf"""(?<=[\w$)\]?!]\.){name}(?![\w$(])|(?<=[\[(]["']){name}(?=["'])""")
        possible = None
        traced = 0
        for path in self._mentioning(field, caller):
            source = self._project.source(path)
            if not self._may_use(path, field, caller):
                continue
            in_text = next((source.span(*found.span()) for found in access.finditer(source.text)), None)
            if path.endswith((*TEMPLATE_SUFFIXES, *COMPONENT_SUFFIXES)) or traced >= _MAX_TRACED_FILES:
                possible = possible or in_text
            if not path.endswith(TEMPLATE_SUFFIXES) and traced < _MAX_TRACED_FILES:
                traced += 1
                for span, owner in self._traced_reads(path, field):
                    if owner == "same":
                        return span
                    possible = possible or (span if owner == "unknown" else None)
            if possible:
                break
        return possible

    def _may_use(self, path: str, field: Field, caller: str) -> bool:
        """Code in another package, such as the server, must at least name the client's package."""
        homes = {self._scope.package_of(caller), self._scope.package_of(field.span.source.path)}
        if self._scope.package_of(path) == self._scope.package_of(caller):
            return True
        text = self._project.source(path).text
        return any(f"/{posixpath.basename(home)}" in text for home in homes if home)

    def _traced_reads(self, path: str, field: Field) -> Iterator[tuple[Span, Owner]]:
        tracer = self._project.service(Tracer)
        with suppress(InputError):
            for frame in frames_mentioning(tracer, open_module(self._project, path), words([field.name])):
                for node in flow_of(frame.code).reads:
                    if isinstance(node.key, form.Constant) and node.key.value == field.name:
                        yield node.span, _owner(frame, node, field)


def _owner(frame: Frame, node: form.Member, field: Field) -> Owner:
    shape = shape_of(frame.trace(node.target))
    fields = [record.fields.get(field.name) for record in normalize(shape).shapes(Object)]
    if any(other and other.span == field.span for other in fields):
        return "same"
    return "unknown" if is_open(shape) else "other"
