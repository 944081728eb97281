"""What a query of the Prisma client gives, as in `prisma.ticket.findMany({ include: { owner: true } })`."""

import posixpath
import re

from msgspec.structs import replace

from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import library_names, only
from contractlint.evaluate.origins.values import Origin, Record, Site
from contractlint.notations.databases.orms.arguments import known_entries
from contractlint.notations.databases.prisma.schema import SUFFIX, Schema, schema_at
from contractlint.notations.databases.prisma.syntax import Block
from contractlint.notations.databases.rows import row_shape
from contractlint.project.checkout import Project
from contractlint.shapes.model import Anything, Array, Field, Object, Shape, nullable

_QUERY = re.compile(r"(?:@prisma/client\S*?|\.prisma/client)\.PrismaClient\(\)\.(\w+)\.(\w+)")
_GIVE_ONE = (
    *("findUnique", "findUniqueOrThrow", "findFirst", "findFirstOrThrow"),
    *("create", "update", "upsert", "delete"),
)
_GIVE_MANY = ("findMany", "createManyAndReturn", "updateManyAndReturn")
METHODS = frozenset((*_GIVE_ONE, *_GIVE_MANY))
_MAX_DEPTH = 8


def query_result(site: Site) -> Shape | None:
    """A row that is not found is left out: handlers answer that case with an error."""
    queries = {found.groups() for name in library_names(site.callee) if (found := _QUERY.fullmatch(name))}
    if len(queries) != 1:
        return None
    [(delegate, method)] = queries
    model = nearest_block(site.frame.tracer.project, site.span.source.path, delegate)
    row = _selection(*model, site.argument(0), 0) if model and method in METHODS else None
    return Array(site.span, row) if row and method in _GIVE_MANY else row


def nearest_block(project: Project, path: str, name: str) -> tuple[Schema, Block] | None:
    """Of several schemas that have a model or an enum, the client is generated from the nearest."""
    files = project.service(_schema_files)
    for file in sorted(files, key=lambda file: -len(posixpath.commonpath([file, path]))):
        schema = schema_at(project, file)
        # The client's member for a model starts in lower case.
        if block := schema.blocks.get(name) or schema.blocks.get(name[:1].upper() + name[1:]):
            return schema, block
    return None


def _schema_files(project: Project) -> list[str]:
    """One with the usual name comes before the copies that may lie beside it, or in a generated client."""
    paths = (path for path in project.files if path.endswith(SUFFIX))
    return sorted(paths, key=lambda path: (posixpath.basename(path) != f"schema{SUFFIX}", path.count("/")))


def _selection(schema: Schema, block: Block, arguments: Origin | None, depth: int) -> Shape | None:
    """None unless it is known which fields are asked for."""
    options = known_entries(arguments)
    if options is None or depth > _MAX_DEPTH:
        return None
    selected, included, omitted = (known_entries(options.get(name)) for name in ("select", "include", "omit"))
    if selected is None or included is None or omitted is None:
        return None
    row = row_shape(schema.table(block))
    fields = {} if "select" in options else dict(row.fields)
    for name, given in (selected | included).items():
        field = row.fields.get(name) or _relation(schema, block, name, given, depth)
        if (is_wanted := _is_on(given)) is not False:
            fields[name] = field if is_wanted else replace(field, optional=True)
    for name, given in omitted.items():
        if name in fields and _is_on(given) is not False:
            field = fields.pop(name)
            fields |= {} if _is_on(given) else {name: replace(field, optional=True)}
    return Object(row.span, fields, row.extra)


def _relation(schema: Schema, block: Block, name: str, given: Origin, depth: int) -> Field:
    member = block.members.get(name)
    related = schema.related(member) if member else None
    row = _selection(schema, related, given, depth + 1) if related else None
    if member is None or row is None:
        return Field(name, given.span, Anything(given.span))
    shape = Array(member.span, row) if member.is_list else nullable(row) if member.is_optional else row
    return Field(name, member.span, shape)


def _is_on(given: Origin) -> bool | None:
    return True if isinstance(only(given), Record) else truth_of(given)
