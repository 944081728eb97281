"""The types of a GraphQL schema, which may be spread over many files that import nothing.

A name means its nearest definition, so that a checkout may hold several schemas. An extension belongs to the
definition that its own file would mean.
"""

import re
from functools import cached_property

from graphql import GraphQLSyntaxError, parse, print_ast, specified_scalar_types
from graphql.language import ast
from msgspec import Struct

from contractlint.core.errors import Unreadable, Unresolved
from contractlint.core.source import Source, Span
from contractlint.notations.table import READERS
from contractlint.project.checkout import Project
from contractlint.project.paths import nearness
from contractlint.project.search import files_holding

_DECLARATION = re.compile(r"\b(?:type|input|enum|interface|union|scalar)\s+(?=(\w+))")
_BUILT_IN = set(specified_scalar_types)
_STATED = ("type", "default_value")
_SHARE_COPIED = 0.8


class Part(Struct, eq=False):
    """The definition of a type, or one `extend` of it."""

    node: ast.TypeDefinitionNode | ast.TypeExtensionNode
    source: Source

    @property
    def name(self) -> str:
        return self.node.name.value

    @property
    def is_extension(self) -> bool:
        return isinstance(self.node, ast.TypeExtensionNode)

    @property
    def kind(self) -> str:
        """`scalar`, `object`, `interface`, `union`, `enum` or `input_object`."""
        return self.node.kind.partition("_type_")[0]

    @property
    def members(self) -> dict[str, str]:
        """Its fields, values or member types, each with its type and default as they are written."""
        nodes = (
            node for key in ("fields", "values", "types") for node in getattr(self.node, key, None) or ()
        )
        stated = {node.name.value: [getattr(node, key, None) for key in _STATED] for node in nodes}
        return {name: "=".join(print_ast(one) for one in found if one) for name, found in stated.items()}

    def span(self, node: ast.Node | None = None) -> Span:
        """Of one of its nodes; by default, of its name."""
        location = (node or self.node.name).loc
        assert location
        return self.source.span(location.start, location.end)


class Meaning(Struct):
    definitions: list[Part]
    """Several are merged."""
    is_guessed: bool = False
    """Definitions that differ are as near. The specification allows one, so the server decides."""


def directive_argument(parts: list[Part], name: str) -> list[str]:
    """The strings that a directive of a type is given."""
    directives = (one for part in parts for one in part.node.directives or () if one.name.value == name)
    values = [argument.value for directive in directives for argument in directive.arguments or ()]
    values = [item for value in values for item in getattr(value, "values", [value])]
    return [value.value for value in values if isinstance(value, ast.StringValueNode)]


class Schema:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._parts: dict[str, list[Part]] = {}
        self._named: dict[str, list[Part]] = {}
        self._declared: dict[str, set[str]] = {}
        self._whole: dict[str, bool] = {}
        self._implementations: dict[Part, list[Part]] = {}

    def parts_in(self, path: str) -> list[Part]:
        if path not in self._parts:
            source = self._project.source(path)
            kinds = (ast.TypeDefinitionNode, ast.TypeExtensionNode)
            self._parts[path] = [Part(node, source) for node in _parse(source) if isinstance(node, kinds)]
        return self._parts[path]

    def definition(self, name: str, near: str) -> Part | None:
        return next(iter(self.meaning(name, near).definitions), None)

    def meaning(self, name: str, near: str, used_at: Span | None = None) -> Meaning:
        """What a name means in a file. A type that is only extended starts at its first `extend`."""
        own = [part for part in self.parts_in(near) if part.name == name and not part.is_extension]
        nearest = own[:1] or self._nearest(name, near)
        if not nearest[1:] or nearest[0].is_extension:
            return Meaning(nearest[:1])
        if all((part.kind, part.members) == (nearest[0].kind, nearest[0].members) for part in nearest):
            return Meaning(nearest[:1])
        # A file that is a schema by itself is mostly a copy of another service's.
        for parts in (nearest, [part for part in nearest if not self._is_whole(part)]):
            if _fit_together(parts):
                return Meaning(parts, is_guessed=True)
        first, second = (part.source.path for part in nearest[:2])
        raise Unresolved(f"`{name}` is defined in both {first} and {second}", used_at)

    def originals(self, scalar: Part) -> list[Part]:
        """Its definitions in the files of which its own file is a copy, as a client keeps one."""
        own = {part.name for part in self.parts_in(scalar.source.path)}
        found = []
        for other in self._parts_named(scalar.name):
            theirs = {part.name for part in self.parts_in(other.source.path)}
            is_copied = len(theirs & own) >= max(_SHARE_COPIED * len(theirs), 2)
            if other.kind == "scalar" and other.source is not scalar.source and is_copied:
                found.append(other)
        return found

    def with_extensions(self, definition: Part) -> list[Part]:
        extensions = [
            part
            for part in self._parts_named(definition.name)
            if part.is_extension and part is not definition and self._is_meant(definition, part.source.path)
        ]
        return [definition, *extensions]

    def implementations(self, interface: Part) -> list[Part]:
        if interface not in self._implementations:
            self._implementations[interface] = self._find_implementations(interface)
        return self._implementations[interface]

    def _find_implementations(self, interface: Part) -> list[Part]:
        found: dict[Part, None] = {}
        pattern = re.compile(rf"\bimplements\b[^{{]*\b{interface.name}\b")
        for part in self._parts_matching(interface.name, pattern):
            is_object = isinstance(part.node, ast.ObjectTypeDefinitionNode | ast.ObjectTypeExtensionNode)
            names = [named.name.value for named in getattr(part.node, "interfaces", None) or ()]
            is_member = is_object and interface.name in names and self._is_meant(interface, part.source.path)
            if is_member and (member := self.definition(part.name, part.source.path)):
                found[member] = None
        return list(found)

    def _is_meant(self, definition: Part, path: str) -> bool:
        return path == definition.source.path or definition in self._nearest(definition.name, path)

    def _nearest(self, name: str, near: str) -> list[Part]:
        parts = self._parts_named(name)
        parts = [part for part in parts if not part.is_extension] or parts
        best = max((nearness(part.source.path, near) for part in parts), default=0)
        return [part for part in parts if nearness(part.source.path, near) == best]

    def _is_whole(self, part: Part) -> bool:
        """Whether its file is a schema by itself, with a `Query` and every type that its fields name."""
        path = part.source.path
        if path not in self._whole:
            parts = self.parts_in(path)
            defined = {one.name for one in parts if not one.is_extension}
            fields = (field for one in parts for field in getattr(one.node, "fields", None) or ())
            used = {part.span(field.type).text.strip("[]! ") for field in fields}
            self._whole[path] = "Query" in defined and used <= defined | _BUILT_IN
        return self._whole[path]

    def _parts_named(self, name: str) -> list[Part]:
        if name not in self._named:
            paths = files_holding(self._project, self._paths, name)
            parts = (part for path in paths if name in self._names_in(path) for part in self.parts_in(path))
            self._named[name] = [part for part in parts if part.name == name]
        return self._named[name]

    def _names_in(self, path: str) -> set[str]:
        """All that a file may declare, by its text alone."""
        if path not in self._declared:
            self._declared[path] = set(_DECLARATION.findall(self._project.source(path).text))
        return self._declared[path]

    def _parts_matching(self, word: str, pattern: re.Pattern[str]) -> list[Part]:
        """Only the files whose text matches are parsed."""
        paths = files_holding(self._project, self._paths, word)
        matching = (path for path in paths if pattern.search(self._project.source(path).text))
        return [part for path in matching for part in self.parts_in(path)]

    @cached_property
    def _paths(self) -> list[str]:
        return [path for path in self._project.all_files if path.lower().endswith(READERS["graphql.reader"])]


def _fit_together(parts: list[Part]) -> bool:
    """Whether a server can merge them: they are of one kind, and agree on the members that they share."""
    merged: dict[str, str] = {}
    members = (member for part in parts for member in part.members.items())
    is_one_kind = len({part.kind for part in parts}) == 1
    return is_one_kind and all(merged.setdefault(name, stated) == stated for name, stated in members)


def _parse(source: Source) -> tuple[ast.DefinitionNode, ...]:
    # The parser refuses a file that holds only comments.
    if not re.search(r"^\s*[^#\s]", source.text, re.MULTILINE):
        return ()
    try:
        return tuple(parse(source.text).definitions)
    except GraphQLSyntaxError as error:
        cause = error.description.rstrip(".")
        span = source.span(next(iter(error.positions or ()), 0))
        raise Unreadable(f"{source.path} is not valid GraphQL: {cause}", span) from None
    except RecursionError:
        raise Unreadable(f"{source.path} is nested too deeply", source.span()) from None
