"""Reads every declaration of a file that may state a contract."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse

from msgspec import Struct

from contractlint.audit.entries import Entry, entries_of, validator_entry
from contractlint.audit.leads import worth_reading
from contractlint.audit.provenance import is_never_json
from contractlint.audit.scope import DATA
from contractlint.audit.sketches import (
    Sketch,
    cited_name,
    is_private,
    is_validator,
    linked_names,
    sketches_of,
)
from contractlint.audit.workers import CONTAINED, Progress, run_job
from contractlint.core.errors import InputError
from contractlint.core.source import Source, Span
from contractlint.imports.packages import Packages
from contractlint.notations.references import Reference
from contractlint.notations.table import READERS, reader_for
from contractlint.project.checkout import Project, decode
from contractlint.shapes.declarations import VALIDATOR, Notation
from contractlint.shapes.model import Unknown
from contractlint.shapes.normal import normalize

_SCRIPT = READERS["typescript.reader"]
# Parsing is what an audit's time goes on, so a file is first searched for any sign of a contract.
_SIGNS = {
    (".py", ".pyi"): (
        rb"class \w+[(\[]",
        rb"dataclass",
        rb"define",
        rb"Literal\[",
        rb"Union\[",
        rb"properties[\"']",
    ),
    # Types made from protobuf travel as protobuf, whatever else they derive.
    (".rs",): (rb"(?s)\A(?!.*::prost::(?:Message|Enumeration)).*erialize",),
    (".go",): (rb'json:"', rb"type \w+ string"),
    DATA: (
        rb"openapi\W+\d",
        rb"swagger\W+\d",
        rb"json-schema\.org",
        rb"\A\W*(?:type\W+object|properties\W)",
    ),
}
SUFFIXES = (*_SCRIPT, *(suffix for suffixes in _SIGNS for suffix in suffixes))

_PYTHON_VALIDATOR = re.compile(r"(?m)^def ((?:is|validate)_\w+|\w+_problem)\(")
_ERROR_RESPONSE = re.compile(r" (?:[3-5]\w\w|default)$")
_FILES_PER_WORKER = 40
_ROUTE_VERBS = {"POST": "create", "PUT": "update", "PATCH": "update", "GET": "get"}


class Indexed(Struct):
    entries: list[Entry] = []
    unreadable: int = 0
    sketches: list[Sketch] = []
    """The declarations that were only sketched."""
    left_out: int = 0
    """Files that only their text shows to be no part of an audit."""


def index(project: Project, files: list[str], progress: Progress, *, everything: bool) -> Indexed:
    """Without `everything`, a plain type or a guard is read only if it may have a counterpart."""
    first = run_job(project, _index_file, files, _FILES_PER_WORKER, progress, "Reading")
    entries = [entry for each in first for entry in each.entries]
    sketches = [sketch for each in first for sketch in each.sketches]
    declared = [sketch for sketch in sketches if sketch.sort != "table"]
    wanted: dict[str, set[str]] = {}
    for sketch in declared if everything else worth_reading(sketches, entries):
        wanted.setdefault(sketch.path, set()).add(sketch.name)
    second = run_job(project, _index_names, [*wanted.items()], _FILES_PER_WORKER, progress, "Reading types")
    return Indexed(
        [*entries, *(entry for each in second for entry in each.entries)],
        sum(each.unreadable for each in (*first, *second)),
        [sketch for sketch in declared if sketch.name not in wanted.get(sketch.path, ())],
        sum(each.left_out for each in first),
    )


def _index_file(project: Project, path: str) -> Indexed:
    try:
        data = project.read_bytes(path)
        if not path.endswith(DATA) and is_never_json(data):
            return Indexed(left_out=1)
        if path.endswith(_SCRIPT):
            return _index_script(project, decode(path, data))
        signs = next(signs for suffixes, signs in _SIGNS.items() if path.endswith(suffixes))
        if not any(re.search(sign, data) for sign in signs):
            return Indexed()
        fragments = reader_for(path).symbols(project, path)
        fragments += _PYTHON_VALIDATOR.findall(project.source(path).text) if path.endswith(".py") else ()
    except CONTAINED:
        return Indexed(unreadable=1)
    return _index_symbols(project, path, filterfalse(_ERROR_RESPONSE.search, fragments))


def _index_names(project: Project, wanted: tuple[str, set[str]]) -> Indexed:
    """Some of a file's declarations, in whichever namespace."""
    path, names = wanted
    try:
        fragments = reader_for(path).symbols(project, path) if names else []
    except CONTAINED:
        return Indexed(unreadable=1)
    return _index_symbols(project, path, (each for each in fragments if each.rpartition(".")[2] in names))


def _index_script(project: Project, source: Source) -> Indexed:
    sketches = list(sketches_of(source, _package_of(project, source.path)))
    schemas = {each.name for each in sketches if each.sort == "schema"}
    indexed = _index_names(project, (source.path, schemas))
    indexed.sketches = [each for each in sketches if each.name not in schemas]
    return indexed


def _index_symbols(project: Project, path: str, fragments: Iterable[str]) -> Indexed:
    indexed = Indexed()
    for fragment in fragments:
        try:
            indexed.entries += _index_symbol(project, Reference(path, fragment))
        except CONTAINED:
            indexed.unreadable += 1
    return indexed


def _index_symbol(project: Project, reference: Reference) -> Iterator[Entry]:
    path, fragment = reference.path, reference.fragment
    reader = reader_for(path)
    is_operation = path.endswith(DATA) and " " in fragment
    extent = _whole(project, path) if is_operation or not fragment else reader.symbol_span(project, reference)
    if not path.endswith(DATA) and is_validator(fragment, extent.text):
        yield from filter(None, [validator_entry(_blank(project, reference, VALIDATOR, extent), extent)])
        return
    declaration = reader.read(project, reference).declaration
    if unknown := normalize(declaration.writes).shapes(Unknown):
        raise InputError(unknown[0].reason)
    for entry in entries_of(_blank(project, reference, declaration.notation, extent), declaration, extent):
        # An operation's body is often only a reference to a named schema.
        entry.is_alias |= is_operation
        yield entry


def _blank(project: Project, reference: Reference, notation: Notation, extent: Span) -> Entry:
    path, fragment = reference.path, reference.fragment
    entry = Entry(at=f"{path}#{fragment}", names=[], notation=notation.name, kind=notation.kind, package=path)
    entry.is_serialised = notation.kind not in ("type", "values")
    if path.endswith(DATA):
        entry.names = _names(path, fragment)
    else:
        entry.package = _package_of(project, path)
        entry.names = [re.split(r"\.|::", fragment)[-1]]
        entry.links = list(_links(project, path, extent))
    if path.endswith(_SCRIPT):
        entry.cited = cited_name(extent.source.text, extent.start)
        entry.is_private = notation.kind in ("type", "values") and is_private(
            extent.source, fragment, extent.start
        )
    return entry


def _whole(project: Project, path: str) -> Span:
    source = project.source(path)
    return source.span(0, len(source.text))


def _links(project: Project, path: str, extent: Span) -> Iterator[str]:
    for name in linked_names(extent.text):
        with suppress(InputError):
            yield f"{reader_for(path).symbol_span(project, Reference(path, name)).source.path}#{name}"


def _package_of(project: Project, path: str) -> str:
    package = None if path.endswith(".go") else project.service(Packages).of_file(path)
    return package.folder if package else posixpath.dirname(path)


def _names(path: str, fragment: str) -> list[str]:
    """An operation goes by the names that its route suggests."""
    if " " not in fragment:
        return [fragment.rpartition(".")[2] or posixpath.basename(path).partition(".")[0]]
    method, route, *part = fragment.split()
    subject = " ".join(step for step in route.split("/") if step and step[0] not in "{:" and step != "api")
    role = "request" if not part else "query" if part[0] == "query" else "response"
    return [f"{subject} {role}", f"{_ROUTE_VERBS.get(method, method)} {subject} {role}"]
