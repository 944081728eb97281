"""A struct as the binders of gin, echo and gorilla/schema fill it from a query or a form."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from contractlint.evaluate.origins import values as origins
from contractlint.languages.go.tokens import Tag, is_exported
from contractlint.notations.go.fields import Fields, View
from contractlint.notations.go.shapes import Shapes
from contractlint.notations.go.stated import resolve
from contractlint.notations.go.structs import Member, Structs
from contractlint.notations.go.types import Type, Types
from contractlint.notations.go.validation import EMPTY, Validation
from contractlint.project.checkout import Project
from contractlint.shapes.model import Anything, Const, Field, Shape, union


def form_fields(
    stated: origins.Type, key: str, preset: Collection[str], *, is_tag_needed: bool = False
) -> dict[str, Field] | None:
    """By the names in the tags with this key. None if they are not all known.

    `preset` are the names in Go of those that have a value before the struct is bound.
    """
    project, struct = struct_of(stated)
    types = project.service(Types)
    if types.underlying(struct).kind != "struct":
        return None
    validation = project.service(Validation)
    builder, fields = Fields(project, project.service(Shapes)), {}
    for member in _flattened(project, struct, set()):
        name, *options = member.tag.entries.get(key, "").split(",")
        inner = types.underlying(member.target)
        if member.is_embedded and inner.kind != "struct":
            return None
        if name == "-" or (not name and (is_tag_needed or inner.kind == "struct")):
            continue
        field = builder.field(replace(member, tag=Tag(name, entries=member.tag.entries)), False, View.READ)
        has_default = member.name in preset or any(option.startswith("default=") for option in options)
        shape = field.shape if inner.kind == "basic" else Anything(field.span)
        if field.optional and member.target.symbol and (subject := validation.subject(member.type)) in EMPTY:
            shape = union(field.span, shape, Const(field.span, EMPTY[subject]))  # It stands for "not given".
        fields[field.name] = replace(field, shape=shape, optional=field.optional or has_default)
    return fields


def unvalidated(stated: origins.Type) -> Shape:
    """What encoding/json alone reads into it."""
    project, struct = struct_of(stated)
    return project.service(Shapes).not_nil(struct, View.DECODED)


def has_tag(stated: origins.Type, key: str) -> bool:
    """In a struct, in those inside it, or in the items of a slice."""
    project, type_ = struct_of(stated)
    inner = project.service(Types).underlying(type_)
    struct = project.service(Validation).target(inner.arguments[0]) if inner.kind == "slice" else type_
    return any(key in member.tag.entries for member in _flattened(project, struct, set()))


def keys_tagged(stated: origins.Type, tags: Collection[str]) -> set[str]:
    """The keys in JSON of the fields of a struct that have any of these tags."""
    project, struct = struct_of(stated)
    members = _flattened(project, struct, set())
    return {member.wire_name for member in members if any(tag in member.tag.entries for tag in tags)}


def wire_names(stated: origins.Type) -> dict[str, str]:
    """The key in JSON of each field of a struct, by its name in Go."""
    project, struct = struct_of(stated)
    return {member.name: member.wire_name for member in project.service(Structs).layout(struct).fields}


def is_map(stated: origins.Type) -> bool:
    project, type_ = struct_of(stated)
    return project.service(Types).underlying(type_).kind == "map"


def struct_of(stated: origins.Type) -> tuple[Project, Type]:
    project = stated.frame.tracer.project
    return project, project.service(Validation).target(resolve(stated))


def _flattened(project: Project, struct: Type, seen: set[Type]) -> Iterator[Member]:
    """A binder looks for the fields of a nested struct under their own names."""
    seen.add(struct)
    types = project.service(Types)
    for member in project.service(Structs).members(types.underlying(struct)):
        if member.is_embedded or is_exported(member.name):
            yield member
            if member.target not in seen:
                yield from _flattened(project, member.target, seen)
