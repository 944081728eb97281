"""References into GraphQL: `schema.graphql#NewScene`, or `schema#NewScene` for a folder of such files."""

from contractlint.core.errors import Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.notations.constant_lists import refuse_function_options, type_from
from contractlint.notations.graphql.schema import Part, Schema
from contractlint.notations.graphql.shapes import GraphShapes
from contractlint.notations.references import Found, Reference
from contractlint.notations.table import READERS, files_below
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.paths import FieldPath, parse_path

GRAPHQL = Notation("GraphQL", "type")
_ROOTS = ("Query", "Mutation", "Subscription")


def read(project: Project, reference: Reference) -> Found:
    part, rest = _locate(project, reference)
    refuse_function_options(reference, "GraphQL", part.span())
    definition = project.service(Schema).definition(part.name, part.source.path) or part
    views = project.service(GraphShapes).of(definition).forced()
    declaration = Declaration(part.name, definition.span(), GRAPHQL, views.reads, views.writes)
    return type_from(declaration, rest, reference.as_)


def symbols(project: Project, path: str) -> list[str]:
    """The root types list operations, and a scalar says nothing of its JSON."""
    return [
        part.name
        for part in project.service(Schema).parts_in(path)
        if not (part.is_extension or part.name in _ROOTS or part.kind == "scalar")
    ]


def symbol_span(project: Project, reference: Reference) -> Span:
    part, _ = _locate(project, reference)
    return part.span(part.node)


def _locate(project: Project, reference: Reference) -> tuple[Part, FieldPath]:
    steps, path = parse_path(reference.fragment), reference.path
    if not steps or not isinstance(name := steps[0], str):
        raise Unresolved(f"name a type of {path} after `#`")
    paths = [path] if project.is_file(path) else files_below(project, path, READERS["graphql.reader"])
    parts = [part for file in paths for part in project.service(Schema).parts_in(file)]
    named = sorted((part for part in parts if part.name == name), key=lambda part: part.is_extension)
    if not named:
        raise Unresolved(f"{path} has no type `{name}`{suggestion(name, (part.name for part in parts))}")
    return named[0], steps[1:]
