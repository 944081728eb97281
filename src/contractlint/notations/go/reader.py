"""References into Go: a type as its tags encode it, or a constant, slice or map as a value list."""

import re

from contractlint.core.errors import Unresolved
from contractlint.core.source import Span
from contractlint.languages.go.files import Symbol
from contractlint.languages.go.lowering_types import syntax_of
from contractlint.languages.go.packages import Packages
from contractlint.notations.constant_lists import list_from, refuse_function_options, type_from
from contractlint.notations.go.encodings import ENCODINGS, JSON, Encoding
from contractlint.notations.go.enums import Enums
from contractlint.notations.go.shapes import GO, Shapes
from contractlint.notations.go.structs import Structs
from contractlint.notations.go.types import Type, Types
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.paths import FieldPath, parse_path

_POINTER_RECEIVER = re.compile(r"^\(\*?(\w+)\)")
_COLUMN_TAGS = frozenset({"db", "gorm", "bun"})


def read(project: Project, reference: Reference) -> Found:
    symbol, rest = _locate(project, reference, into_methods=reference.as_ not in (None, *ENCODINGS))
    refuse_function_options(reference, "Go", symbol.span)
    if symbol.kind not in ("type", "alias"):
        from contractlint.notations.go.values import WireValues  # Only a value needs the interpreter.

        value = project.service(WireValues).of_symbol(symbol)
        return list_from(symbol.name, symbol.span, value, rest, reference.as_)
    type_ = project.service(Types).of_symbol(symbol)
    encoding = ENCODINGS.get(reference.as_ or "") or _tagged_for(project, type_)
    views = project.service(_shapes_by_encoding)[encoding].whole(type_)
    return type_from(
        Declaration(symbol.name, symbol.span, GO, views.reads, views.writes), rest, reference.as_
    )


def symbols(project: Project, path: str) -> list[str]:
    declared = project.service(Packages).file(path).symbols.values()
    return [symbol.name for symbol in declared if _may_state_a_contract(project, symbol)]


def symbol_span(project: Project, reference: Reference) -> Span:
    symbol, rest = _locate(project, reference, into_methods=True)
    if rest:
        package = project.service(Packages).of(symbol.file)
        raise package.missing(f"{symbol.name}.{rest[0]}", symbol.span)
    return symbol.extent


def further_spans(project: Project, reference: Reference) -> list[Span]:
    """The methods of a type."""
    owner, _ = _locate(project, reference, into_methods=True)
    return [method.extent for method in project.service(Packages).of(owner.file).methods_of(owner.name)]


def is_row(project: Project, path: str, name: str) -> bool:
    """Whether the tags of a struct name the columns of a database."""
    packages = project.service(Packages)
    symbol = packages.find(packages.file(path), name)
    if symbol is None or symbol.kind != "type":
        return False
    return not _COLUMN_TAGS.isdisjoint(_tag_keys(project, project.service(Types).of_symbol(symbol)))


def _tagged_for(project: Project, type_: Type) -> Encoding:
    keys = _tag_keys(project, type_)
    return next((encoding for key, encoding in ENCODINGS.items() if key in keys), JSON)


def _tag_keys(project: Project, type_: Type) -> set[str]:
    members = project.service(Structs).members(project.service(Types).underlying(type_))
    return {key for member in members for key in member.tag.entries}


def _shapes_by_encoding(project: Project) -> dict[Encoding, Shapes]:
    others = (encoding for encoding in ENCODINGS.values() if encoding is not JSON)
    return {JSON: project.service(Shapes), **{encoding: Shapes(project, encoding) for encoding in others}}


def _locate(project: Project, reference: Reference, into_methods: bool) -> tuple[Symbol, FieldPath]:
    """The name may be declared in any file of the package, as it may be used in any."""
    packages = project.service(Packages)
    file = packages.file(reference.path)
    steps = parse_path(_POINTER_RECEIVER.sub(r"\1", reference.fragment).replace("::", ".", 1))
    if not steps or not isinstance(name := steps[0], str):
        raise Unresolved(f"name a symbol of {reference.path} after `#`")
    if into_methods and len(steps) > 1 and (method := packages.find(file, f"{name}.{steps[1]}")):
        return method, steps[2:]
    methods = [symbol for symbol in file.symbols.values() if symbol.name.endswith(f".{name}")]
    if into_methods and len(methods) == 1 and not packages.find(file, name):
        return methods[0], steps[1:]
    return packages.require(file, name, None), steps[1:]


def _may_state_a_contract(project: Project, symbol: Symbol) -> bool:
    if symbol.kind == "var":
        return symbol.value_text.startswith(("[]", "[...]"))
    if symbol.kind != "type" or symbol.annotation is None:
        return False
    if syntax_of(symbol.annotation).kind == "struct":
        return "json:" in symbol.type_text
    return symbol.type_text.isidentifier() and bool(project.service(Enums).members(symbol))
