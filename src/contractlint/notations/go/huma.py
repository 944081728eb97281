"""The structs of an operation of Huma, whose tagged fields are parameters and whose `Body` is the JSON."""

import re

from msgspec.structs import replace

from contractlint.evaluate.origins import values as origins
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.notations.go.fields import View
from contractlint.notations.go.forms import struct_of
from contractlint.notations.go.shapes import Shapes
from contractlint.notations.go.structs import Member, Structs
from contractlint.notations.go.types import Type, Types
from contractlint.notations.views import forced
from contractlint.project.checkout import Project
from contractlint.shapes.model import Anything, Const, Field, Object, Shape, union

_OPTIONAL_BY_DEFAULT = "FieldsOptionalByDefault"
_TURNS_IT_ON = re.compile(rf"(?m)^(?:(?!//).)*\b{_OPTIONAL_BY_DEFAULT}\s*(?::|=(?!=))(?!\s*false\b)")


class Settings:
    """An API is often injected far from its configuration, so a setting counts for the whole project."""

    def __init__(self, project: Project) -> None:
        sources = [path for path in project.files if path.endswith(".go") and not path.endswith("_test.go")]
        self.requires_fields = not any(
            _TURNS_IT_ON.search(project.source(path).text)
            for path in paths_mentioning(project, sources, _OPTIONAL_BY_DEFAULT)
        )


def query_of(stated: origins.Type) -> Shape | None:
    project, struct = struct_of(stated)
    members = _members(project, struct)
    if members is None:
        return None
    fields = {}
    for member in members:
        if name := member.tag.entries.get("query", "").partition(",")[0]:
            shape = _listed(project, member) or Anything(member.span)
            fields[name] = Field(name, member.span, shape, member.tag.entries.get("required") != "true")
    return Object(stated.annotation.span, fields)


def body_of(stated: origins.Type, *, writing: bool) -> Shape | None:
    project, struct = struct_of(stated)
    body = next((member for member in _members(project, struct) or () if member.name == "Body"), None)
    if body is None or project.service(Shapes).is_bytes(body.target):
        return None
    shape = project.service(Shapes).not_nil(body.target, View.WRITTEN if writing else View.DECODED)
    record, members = forced(shape), _members(project, body.target)
    if writing or not isinstance(record, Object) or members is None:
        return shape
    fields = dict(record.fields)
    for member in (member for member in members if member.wire_name in fields):
        field = fields[member.wire_name]
        is_optional = body.type.kind == "pointer" or not _is_required(project, member)
        fields[field.name] = replace(
            field, shape=_listed(project, member) or field.shape, optional=is_optional
        )
    return replace(record, fields=fields)


def _members(project: Project, struct: Type) -> list[Member] | None:
    """None unless all are known."""
    if project.service(Types).underlying(struct).kind != "struct":
        return None
    layout = project.service(Structs).layout(struct)
    return None if layout.unseen else layout.fields


def _is_required(project: Project, member: Member) -> bool:
    entries = member.tag.entries
    if "required" in entries:
        return entries["required"] == "true"
    if not project.service(Settings).requires_fields:
        return False
    return {"omitempty", "omitzero"}.isdisjoint(member.tag.options) and entries.get("readOnly") != "true"


def _listed(project: Project, member: Member) -> Shape | None:
    listed = member.tag.entries.get("enum")
    if not listed or project.service(Types).underlying(member.type).name != "string":
        return None
    return union(member.span, *(Const(member.span, value) for value in listed.split(",")))
