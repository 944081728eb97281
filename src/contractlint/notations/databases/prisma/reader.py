"""Answers references into Prisma schemas: `schema.prisma#Ticket.state`, or `prisma/schema#State`."""

from collections.abc import Iterator

from contractlint.core.errors import Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.notations.databases.prisma.schema import PRISMA, blocks_in, enum_shape, schema_at
from contractlint.notations.databases.prisma.syntax import Block
from contractlint.notations.databases.references import found_in
from contractlint.notations.databases.rows import Table, table_declaration
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import shape_declaration
from contractlint.shapes.paths import FieldPath, parse_path


def read(project: Project, reference: Reference) -> Found:
    schema = schema_at(project, reference.path)
    block, rest = _locate(project, reference)
    if block.kind == "enum":
        return found_in(reference, shape_declaration(block.name, enum_shape(block), PRISMA), rest)
    member = block.members.get(rest[0]) if rest and isinstance(rest[0], str) else None
    if member and (other := schema.related(member)):
        message = f"`{block.name}.{member.name}` is a relation, which is no part of a row"
        raise Unresolved(message, member.span, f"Name the model `{other.name}` itself.")
    return found_in(reference, table_declaration(schema.table(block)), rest)


def symbols(project: Project, path: str) -> list[str]:
    return [block.name for block in blocks_in(project, path) if block.kind not in ("datasource", "generator")]


def tables_of(project: Project, path: str) -> Iterator[tuple[str, Table]]:
    schema = schema_at(project, path)
    stored = (
        block for block in schema.models() if block.kind == "model" and "ignore" not in block.attributes
    )
    return ((block.name, schema.table(block)) for block in stored)


def symbol_span(project: Project, reference: Reference) -> Span:
    return _locate(project, reference)[0].extent


def _locate(project: Project, reference: Reference) -> tuple[Block, FieldPath]:
    blocks = schema_at(project, reference.path).blocks
    path = parse_path(reference.fragment)
    if not path or not isinstance(name := path[0], str):
        example = next(iter(blocks), "Name")
        raise Unresolved(f"name a model or an enum of {reference.path}, as in `{reference.path}#{example}`")
    if name not in blocks:
        raise Unresolved(f"{reference.path} has no model or enum `{name}`{suggestion(name, blocks)}")
    return blocks[name], path[1:]
