"""The types that a checkout gives its custom scalars in the config of GraphQL Code Generator or of Relay."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.languages.table import language_of
from contractlint.notations.scalar_types import Maker
from contractlint.project.checkout import Project
from contractlint.project.paths import nearness
from contractlint.project.search import files_holding
from contractlint.shapes.model import Anything, Array, Boolean, Number, Object, Shape, String

_CONFIG = re.compile(
    r"(?:^|/)(?:[^/]*codegen[^/]*|\.graphqlrc|(?:graphql|relay)\.config|package)\.(?:ya?ml|json|[cm]?[jt]s)$"
)
_TABLES = ("scalars", "customScalars", "customScalarTypes")
_PRIMITIVES: dict[str, Maker] = {"string": String, "number": Number, "boolean": Boolean}
_LIST = re.compile(r"(\w+)\[\]|Array<(.+)>")
_MAP = re.compile(r"Record<string,(.+)>|\{\[\w+:string\]:(.+?);?\}")
_MAX_DEPTH = 8


class _Stated(Struct):
    name: str
    direction: str
    """`input`, `output`, or nothing for both."""
    type: str
    span: Span


class Codegen:
    def __init__(self, project: Project) -> None:
        self._project = project

    def scalar(self, name: str, near: str, *, is_input: bool) -> Shape | None:
        """None unless the nearest configs that have the name give it one type, and that is plain JSON."""
        directions = ("", "input" if is_input else "output")
        found = [stated for stated in self._stated if stated.name == name and stated.direction in directions]
        best = max((nearness(stated.span.source.path, near) for stated in found), default=0)
        types = {
            stated.type: stated.span for stated in found if nearness(stated.span.source.path, near) == best
        }
        return _shape(*types.popitem()) if len(types) == 1 else None

    @cached_property
    def _stated(self) -> list[_Stated]:
        found: list[_Stated] = []
        project = self._project
        for path in files_holding(project, filter(_CONFIG.search, project.all_files), *_TABLES):
            with suppress(InputError):  # The scalars of a broken config stay unreadable.
                tables = (
                    _in_code(project, path) if language_of(path) else _in_data(load_document(project, path))
                )
                found += [stated for table in tables for stated in _entries(table)]
        return [stated for stated in found if stated.type not in ("any", "unknown")]


def _in_data(node: Node, depth: int = 0) -> Iterator[Node]:
    yield from (node.entries[key] for key in _TABLES if key in node.entries)
    for part in (*node.entries.values(), *node.items) if depth < _MAX_DEPTH else ():
        yield from _in_data(part, depth + 1)


def _in_code(project: Project, path: str) -> Iterator[Node]:
    from contractlint.evaluate.origins.search import frames_mentioning, words
    from contractlint.evaluate.origins.tracer import Tracer
    from contractlint.ir import form
    from contractlint.languages.table import open_module
    from contractlint.notations.origin_nodes import OriginNode

    for frame in frames_mentioning(project.service(Tracer), open_module(project, path), words(_TABLES)):
        for node in form.walk(frame.code):
            if isinstance(node, form.Property) and getattr(node.key, "value", None) in _TABLES:
                yield OriginNode(frame.trace(node.value))


def _entries(table: Node) -> Iterator[_Stated]:
    for name, node in table.entries.items():
        for direction, stated in (node.entries or {"": node}).items():
            if isinstance(stated.content, str):
                yield _Stated(name, direction, "".join(stated.content.split()), stated.span)


def _shape(type_: str, span: Span, depth: int = 0) -> Shape | None:
    """A class such as `Date`, or a type of the checkout, says what the client makes of the JSON."""
    if type_ in _PRIMITIVES:
        return _PRIMITIVES[type_](span)
    if type_ in ("any", "unknown"):
        return Anything(span)
    holder = _LIST.fullmatch(type_) or _MAP.fullmatch(type_) if depth < _MAX_DEPTH else None
    inner = _shape(holder[1] or holder[2], span, depth + 1) if holder else None
    if holder is None or inner is None:
        return None
    return Array(span, inner) if holder.re is _LIST else Object(span, extra=inner)
