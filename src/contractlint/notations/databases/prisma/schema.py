"""A Prisma schema, which may be spread over the files of a folder, and what its models hold."""

import json
import posixpath
from functools import partial

from contractlint.core.source import Span
from contractlint.notations.databases.prisma.syntax import Attribute, Block, Member, parse, string_in
from contractlint.notations.databases.rows import (
    Column,
    Maker,
    Table,
    computed_default,
    database_notation,
    date_object,
    enumeration,
    formatted,
    row_shape,
    whole_number,
)
from contractlint.notations.table import files_below
from contractlint.project.checkout import Project
from contractlint.project.paths import upward
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Default,
    Foreign,
    Lazy,
    Number,
    Shape,
    String,
    Union,
    Unknown,
    remembered,
)

PRISMA = database_notation("Prisma")
SUFFIX = ".prisma"
_SCALARS: dict[str, Maker] = {
    "String": String,
    "Boolean": Boolean,
    "Int": whole_number,
    "Float": Number,
    "Json": Anything,
    "DateTime": date_object,
    "Decimal": lambda span: Foreign(span, "Decimal", String(span)),
    "BigInt": lambda span: Foreign(span, "bigint"),
    "Bytes": lambda span: Foreign(span, "Uint8Array"),
}
_SIZED = ("db.VarChar", "db.Char", "db.NVarChar", "db.NChar", "db.String")


class Schema:
    def __init__(self, blocks: list[Block]) -> None:
        self.settings = [block for block in blocks if block.kind in ("datasource", "generator")]
        self.blocks = {block.name: block for block in blocks if block not in self.settings}

    def models(self) -> list[Block]:
        return [block for block in self.blocks.values() if block.kind in ("model", "view")]

    def related(self, member: Member) -> Block | None:
        """The model that a relation leads to."""
        block = self.blocks.get(member.type.text) if member.type else None
        return block if block and block.kind in ("model", "view") else None

    def table(self, block: Block) -> Table:
        return remembered(self, block, partial(self._table, block))

    def _table(self, block: Block) -> Table:
        columns = {
            name: self._column(member)
            for name, member in block.members.items()
            if not self.related(member)
            and "ignore" not in member.attributes
            and not (member.type and member.type.text == "Unsupported")
        }
        return Table(block.name, block.span, PRISMA, columns, block.gap, _stored_name(block))

    def _column(self, member: Member) -> Column:
        if member.fault or member.type is None:
            return Column(member.name, member.span, member.fault or Anything(member.span))
        shape = self._type_shape(member, member.type)
        block = self.blocks.get(member.type.text)
        stored = enum_shape(block, is_stored=True) if block and block.kind == "enum" else None
        if member.is_list:
            shape, stored = Array(member.type, shape), stored and Array(member.type, stored)
        default = _default(member)
        return Column(
            member.name, member.span, shape, member.is_optional, default, _stored_name(member), stored
        )

    def _type_shape(self, member: Member, name: Span) -> Shape:
        if block := self.blocks.get(name.text):
            if block.kind == "enum":
                return enum_shape(block)
            return Lazy(name, lambda: row_shape(self.table(block)), block.name)
        if name.text not in _SCALARS:
            return Unknown(name, f"the schema declares no type `{name.text}`", "unresolved")
        if name.text == "String" and "db.Uuid" in member.attributes:
            return formatted("uuid")(name)
        for attribute in filter(None, map(member.attributes.get, _SIZED)):
            if name.text == "String" and type(length := _constant(attribute)) is int:
                return String(attribute.span, max_length=length)
        return _SCALARS[name.text](name)


def enum_shape(block: Block, *, is_stored: bool = False) -> Shape:
    """The client gives the name of a value, whatever `@map` has the database store."""
    values = (
        (_stored_name(value) if is_stored else value.name, value.span) for value in block.members.values()
    )
    shape = enumeration(block.span, values)
    return Union(block.span, (shape, block.gap)) if block.gap else shape


def schema_at(project: Project, path: str) -> Schema:
    """The schema that a folder holds, or that a file is part of."""
    known = project.service(_schemas)
    files = _files_of_schema(project, "" if path == "." else path)
    if files not in known:
        known[files] = Schema([block for file in files for block in blocks_in(project, file)])
    return known[files]


def blocks_in(project: Project, path: str) -> list[Block]:
    source = project.source(path)
    return remembered(source, "prisma", lambda: parse(source))


def _schemas(_: Project) -> dict[tuple[str, ...], Schema]:
    return {}


def _files_of_schema(project: Project, path: str) -> tuple[str, ...]:
    """The folder of a schema is that of its one `datasource`. Files that each have one are rivals."""
    if not project.is_file(path):
        return tuple(files_below(project, path, (SUFFIX,)))
    folder = posixpath.dirname(path)
    for home in upward(folder):
        own = [posixpath.join(home, name) for name in project.list_dir(home) if name.endswith(SUFFIX)]
        if any(_has_datasource(project, file) for file in own if project.is_file(file)):
            folder = home
            break
    files = files_below(project, folder, (SUFFIX,))
    mains = [file for file in files if _has_datasource(project, file)]
    if len(mains) > 1:
        files = [file for file in files if file not in mains]
    # Of two blocks with one name, that of the file which is named wins.
    declared = {block.name for block in blocks_in(project, path)}
    others = [file for file in files if file != path]
    has_twin = any(block.name in declared for file in others for block in blocks_in(project, file))
    return (*others, path) if has_twin or path not in files else tuple(files)


def _has_datasource(project: Project, path: str) -> bool:
    return any(block.kind == "datasource" for block in blocks_in(project, path))


def _stored_name(owner: Block | Member) -> str:
    mapped = owner.attributes.get("map")
    return (mapped and mapped.text) or owner.name


def _default(member: Member) -> Default | None:
    attribute = member.attributes.get("default")
    if attribute is None:
        return computed_default(member.span) if "updatedAt" in member.attributes or member.is_list else None
    value = _constant(attribute)
    is_spelled_otherwise = member.type and member.type.text in (
        "Json",
        "DateTime",
        "Decimal",
        "BigInt",
        "Bytes",
    )
    return (
        computed_default(attribute.span)
        if value is None or is_spelled_otherwise
        else Default(value, attribute.span)
    )


def _constant(attribute: Attribute) -> str | float | bool | None:
    """Its first argument, if that is a string, a number, a boolean or the value of an enum."""
    if len(attribute.first) != 1 or (token := attribute.first[0]).text == "[]":
        return None
    if token.text.startswith('"'):
        return string_in(token)
    try:
        value: float | bool = json.loads(token.text)
    except ValueError:
        return token.text
    return value
