"""What the decorators of each library do to a class, and the base classes that libraries make.

Nothing here is loaded beyond this table until a class with decorators is compared.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Literal, TypeAlias

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.languages.syntax import child_of_type, children
from contractlint.languages.typescript.modules import External
from contractlint.languages.typescript.resolver.specifiers import split_package
from contractlint.languages.typescript.statements import dotted_names
from contractlint.notations.typescript.types.model import Deferred, Members, quoted
from contractlint.shapes.model import Shape, Unknown

if TYPE_CHECKING:
    from contractlint.notations.class_validator.classes import DecoratedClass
    from contractlint.notations.typescript.types.context import Context

Role: TypeAlias = Literal["validates", "transforms", "describes", "unknown"]
"""One that describes serves documentation, storage or wiring, and leaves an instance's JSON as it is."""

_DESCRIBING = (
    "@nestjs/swagger @nestjs/graphql type-graphql class-validator-jsonschema "
    "typeorm @nestjs/typeorm @nestjs/mongoose @typegoose/typegoose "
    "@angular/core inversify tsyringe typedi lit @lit/context lit-element mobx"
)
_SEQUELIZE = (
    "Table Column PrimaryKey AutoIncrement AllowNull Default Unique Index Comment ForeignKey BelongsTo "
    "BelongsToMany HasMany HasOne CreatedAt UpdatedAt DeletedAt"
)
_LIBRARIES: dict[str, tuple[Role, str | None]] = {
    # Each package has its role, and the exports that this holds for if it is not all of them.
    **dict.fromkeys(("class-validator", "@nestjs/class-validator"), ("validates", None)),
    **dict.fromkeys(
        ("class-transformer", "@nestjs/class-transformer"), ("transforms", "Type Expose Exclude Transform")
    ),
    **dict.fromkeys(_DESCRIBING.split(), ("describes", None)),
    "@nestjs/common": ("describes", "Injectable Inject Optional Controller Module Global SetMetadata"),
    "sequelize-typescript": ("describes", _SEQUELIZE),
}
_MAPPING_PACKAGES = ("@nestjs/mapped-types", "@nestjs/swagger", "@nestjs/graphql")
_MAPPED_TYPES = ("PartialType", "PickType", "OmitType", "IntersectionType")


def role_of(specifier: str, name: str) -> Role:
    """Of the decorator that a module exports under this name."""
    package = split_package(specifier)[0] if specifier else ""
    role, names = _LIBRARIES.get(package) or _LIBRARIES.get(package.partition(".")[0], ("unknown", None))
    return role if names is None or name in names.split() else "unknown"


def decorator_nodes(declaration: Node) -> list[Node]:
    """Those on a class itself, before or after `export`."""
    statement = declaration.parent
    is_exported = statement is not None and statement.type == "export_statement"
    outer = statement.children_by_field_name("decorator") if statement and is_exported else []
    return [*outer, *declaration.children_by_field_name("decorator")]


def lazy_class(
    context: "Context", node: Node, base: Members | None, whole: Members
) -> "Callable[[], DecoratedClass] | None":
    """None for a class that neither has nor inherits a decorator."""
    if not ((base and base.decorated) or decorator_nodes(node) or _has_decorated_member(node)):
        return None

    @cache
    def read() -> "DecoratedClass":
        from contractlint.notations.class_validator.classes import read_class

        return read_class(context, node, base, whole)

    return read


def base_class(context: "Context", node: Node, type_arguments: Node | None, span: Span) -> Shape:
    """The instances of the class that an expression after `extends` gives."""
    if node.type in ("identifier", "member_expression"):
        return Deferred(span, lambda: context.named(node, type_arguments))

    def computed() -> Shape:
        names = dotted_names(node.child_by_field_name("function")) if node.type == "call_expression" else ()
        found = context.scope.follow(names, "value")[0] if names else None
        is_nest = isinstance(found, External) and found.package in _MAPPING_PACKAGES
        if isinstance(found, External) and is_nest and found.names and found.names[-1] in _MAPPED_TYPES:
            from contractlint.notations.class_validator.mapped import mapped_class

            return mapped_class(context, found.names[-1], node)
        return Unknown(span, f"the base class {quoted(context.span(node))} is computed")

    return Deferred(span, computed)


def _has_decorated_member(node: Node) -> bool:
    members = children(node.child_by_field_name("body"))
    parameters = (part for member in members for part in children(member.child_by_field_name("parameters")))
    return any(
        part.type == "decorator" or child_of_type(part, "decorator") for part in (*members, *parameters)
    )
