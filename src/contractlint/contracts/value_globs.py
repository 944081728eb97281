"""References that name many files, each of which adds to one set of values, and `as: env`."""

from msgspec.structs import replace

from contractlint.core.errors import Unreadable, Unresolved
from contractlint.endpoints import references
from contractlint.languages.table import language_of
from contractlint.notations.references import Found, Reference
from contractlint.notations.table import load_reader, require_file
from contractlint.project.checkout import Project
from contractlint.shapes.model import Union

_WILDCARDS = frozenset("*?{")


def read(project: Project, reference: Reference) -> Found:
    """Any other reference is read from its one file."""
    is_glob = not _WILDCARDS.isdisjoint(reference.path) and not project.is_file(reference.path)
    if reference.as_ == "env" and reference.match is None:
        is_many = is_glob or reference.path == "." or project.is_dir(reference.path)
        return _environment(project, reference, _files(project, reference.path) if is_many else None)
    if not is_glob:
        return references.read(project, reference)
    return _united(project, reference, _files(project, reference.path))


def _files(project: Project, glob: str) -> list[str]:
    from contractlint.endpoints.scope import Scope

    if paths := project.service(Scope).files([glob]):
        return paths
    raise Unresolved(f"{glob} names no file", help="Tests and vendored code count only where it names them.")


def _environment(project: Project, reference: Reference, paths: list[str] | None) -> Found:
    if paths is None:
        require_file(project, reference.path)
        if not language_of(reference.path):
            return load_reader("environment.dotenv").read(project, reference)
    if reference.fragment:
        raise Unresolved(f"`as: env` takes whole files; remove `#{reference.fragment}`")
    from contractlint.notations.environment.code import read_code

    return read_code(project, reference.path, paths or [reference.path])


def _united(project: Project, reference: Reference, paths: list[str]) -> Found:
    lists = []
    for path in paths:
        try:
            found = references.read(project, replace(reference, path=path))
        except Unresolved:
            # An expression or a search for routes or columns is meant to pass over files.
            # A symbol must be in each.
            if reference.fragment or (reference.match is None and reference.as_ not in ("routes", "columns")):
                raise
            continue
        if found.rest or found.declaration.notation.kind != "values":
            advice = "Name one file, or add `as` or `match`. A `mirrors` rule pairs the types of many files."
            raise Unreadable(
                f"{reference.path} is a glob, and {path} does not give a set of values", help=advice
            )
        lists.append(found.declaration)
    if not lists:
        raise Unresolved(f"no file of {reference.path} has what this declaration looks for")
    shapes = [declaration.reads for declaration in lists]
    members = (
        member for shape in shapes for member in (shape.members if isinstance(shape, Union) else [shape])
    )
    united = Union(lists[0].span, tuple(members))
    return Found(replace(lists[0], name=reference.path, reads=united, writes=united))
