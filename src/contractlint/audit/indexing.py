"""Reads every declaration of a file that may state a contract."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, filterfalse

from msgspec import Struct

from contractlint.audit.entries import Entry, entries_of, validator_entry
from contractlint.audit.workers import CONTAINED
from contractlint.errors import InputError
from contractlint.imports.packages import Packages
from contractlint.project.checkout import Project
from contractlint.readers.references import Reference
from contractlint.readers.table import READERS, reader_for
from contractlint.shapes.declarations import VALIDATOR, Notation
from contractlint.shapes.model import Unknown
from contractlint.shapes.normal import normalize
from contractlint.source import Span

_SCRIPT = READERS["typescript.reader"]
_DATA = (".json", ".jsonc", ".yaml", ".yml")
# Parsing is what an audit's time goes on, so a file is first searched for any sign of a contract.
_SIGNS = {
    _SCRIPT: (
        rb"interface \w",
        rb"type \w+ =",
        rb"enum \w",
        rb"chema",
        rb"z\.[a-z]+\(",
        rb"as const",
        rb" is [A-Z]",
    ),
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
    _DATA: (
        rb"openapi\W+\d",
        rb"swagger\W+\d",
        rb"json-schema\.org",
        rb"\A\W*(?:type\W+object|properties\W)",
    ),
}
SUFFIXES = tuple(suffix for suffixes in _SIGNS for suffix in suffixes)

# Only what spells out its members: a type computed from others cannot drift from them.
_SCRIPT_TYPE = re.compile(
    r"""(?:export\ |declare\ |const\ )*(?:interface|enum|type\ \w+\s*=\s*(?:
        \{(?!\s*(?:readonly\ )?\[) | [^<;]*(?:[|&"']|typeof) | \w+<[^;]*[{}] | \w+;?\Z
    ))""",
    re.VERBOSE,
)
_SCRIPT_MEMBER = re.compile(r"(?m)^\s*(?:readonly )?\w+\??(?:([(<]|: \([^()]*\) =>)|:)")
_SCRIPT_VALUE = re.compile(
    r"""[^=]*=\s*(?:[\w.]+\(\s*)?(?:
        (?:z|v|t|zod|Type)\s*\.\s*\w                 # a builder's call
      | \w*[sS]chema\b | toZod\b | \w+\s*\.(?:extend|merge|omit|pick|partial|and|or)\(
      | \[\s*(?://[^\n]*\s*)*["']                    # a list of strings
      | \{[^{}]*\b(?:properties|enum|anyOf|oneOf)["']?\s*:
    )""",
    re.VERBOSE,
)
_VALIDATOR_NAME = re.compile(r"(?:is|validate|assert)_?[A-Za-z]|\w+(?:Problem|_problem)$")
_FUNCTION = re.compile(
    r"(?:(?:export )?(?:function|def) \w+|\w+\s*(?::[^=]+)?=\s*(?:function\s*)?)\([^(),]*,?\s*\)"
)
_PYTHON_VALIDATOR = re.compile(r"(?m)^def ((?:is|validate)_\w+|\w+_problem)\(")
_LINK = re.compile(
    r"\b\w+ is (\w+)\b(?![\[<])"
    r"|\b(?:ZodType|ZodSchema|Schema|toZod|JSONSchemaType|GenericSchema|schemaForType)<\s*(\w+)\s*[,>]"
    r"|\b(?:TypeGuard|TypeIs)\[(\w+)\]|\bsatisfies (\w+)\W*\Z"
)
_DOC_LINK = re.compile(r"\{@link (\w+)\}(?:(?!\*/).)*\*/\s*(?:export )?(?:const )?\Z", re.DOTALL)
_ERROR_RESPONSE = re.compile(r" (?:[3-5]\w\w|default)$")
_EXPORT_LIST = re.compile(r"export (?:type )?\{([^}]*)\}")
_ROUTE_VERBS = {"POST": "create", "PUT": "update", "PATCH": "update", "GET": "get"}
_HEAD = 400
_LONGEST_VALIDATOR = 6_000


class Indexed(Struct):
    entries: list[Entry] = []
    unreadable: int = 0


def index_file(project: Project, path: str) -> Indexed:
    indexed = Indexed()
    try:
        signs = next(signs for suffixes, signs in _SIGNS.items() if path.endswith(suffixes))
        data = project.read_bytes(path)
        if not any(re.search(sign, data) for sign in signs):
            return indexed
        fragments = reader_for(path).symbols(project, path)
        fragments += _PYTHON_VALIDATOR.findall(project.source(path).text) if path.endswith(".py") else ()
    except CONTAINED:
        return Indexed(unreadable=1)
    for fragment in filterfalse(_ERROR_RESPONSE.search, fragments):
        try:
            indexed.entries += _index_symbol(project, Reference(path, fragment))
        except CONTAINED:
            indexed.unreadable += 1
    return indexed


def _index_symbol(project: Project, reference: Reference) -> Iterator[Entry]:
    path, fragment = reference.path, reference.fragment
    reader = reader_for(path)
    is_data = path.endswith(_DATA)
    is_operation = is_data and " " in fragment
    extent = _whole(project, path) if is_operation or not fragment else reader.symbol_span(project, reference)
    head = extent.source.text[extent.start : min(extent.end, extent.start + _HEAD)]
    if _is_validator(fragment, head, extent):
        yield from filter(None, [validator_entry(_blank(project, reference, VALIDATOR, extent), extent)])
    elif not path.endswith(_SCRIPT) or _may_be_a_contract(fragment, head, extent):
        declaration = reader.read(project, reference).declaration
        if unknown := normalize(declaration.writes).shapes(Unknown):
            raise InputError(unknown[0].reason)
        for entry in entries_of(
            _blank(project, reference, declaration.notation, extent), declaration, extent
        ):
            # An operation's body is often only a reference to a named schema.
            entry.is_alias |= is_operation
            yield entry


def _blank(project: Project, reference: Reference, notation: Notation, extent: Span) -> Entry:
    path, fragment = reference.path, reference.fragment
    entry = Entry(at=f"{path}#{fragment}", names=[], notation=notation.name, kind=notation.kind, package=path)
    if path.endswith(_DATA):
        entry.names = _names(path, fragment)
    else:
        package = None if path.endswith(".go") else project.service(Packages).of_file(path)
        entry.package = package.folder if package else posixpath.dirname(path)
        entry.names = [re.split(r"\.|::", fragment)[-1]]
        entry.links = list(_links(project, path, extent))
    if path.endswith(_SCRIPT):
        before = extent.source.text[max(0, extent.start - _HEAD) : extent.start]
        entry.cited = cited[1] if "{@link" in before and (cited := _DOC_LINK.search(before)) else ""
        entry.is_private = notation.kind in ("type", "values") and _is_private(fragment, before, extent)
    return entry


def _whole(project: Project, path: str) -> Span:
    source = project.source(path)
    return source.span(0, len(source.text))


def _is_validator(name: str, head: str, extent: Span) -> bool:
    """A short function of one value, named like a check."""
    is_short = extent.end - extent.start < _LONGEST_VALIDATOR
    return is_short and bool(_VALIDATOR_NAME.match(name) and _FUNCTION.match(head))


def _may_be_a_contract(name: str, head: str, extent: Span) -> bool:
    if _SCRIPT_TYPE.match(head):
        members = _SCRIPT_MEMBER.findall(extent.text)
        return sum(map(bool, members)) * 4 <= len(members)
    if head.startswith(("type ", "export type ")):
        return False
    if _SCRIPT_VALUE.match(head):
        return True
    # A constant that shares its name with a type: generated clients write enums so.
    return extent.source.text.endswith("as const", 0, extent.end) and f"type {name} " in extent.source.text


def _links(project: Project, path: str, extent: Span) -> Iterator[str]:
    text = extent.text
    signature = text[:_HEAD].partition("{")[0] + "\n" + text[-80:].rpartition("}")[2]
    for name in filter(None, chain.from_iterable(_LINK.findall(signature))):
        with suppress(InputError):
            yield f"{reader_for(path).symbol_span(project, Reference(path, name)).source.path}#{name}"


def _is_private(name: str, before: str, extent: Span) -> bool:
    if "export " in before.rpartition("\n")[2] or extent.text.startswith("export "):
        return False
    return all(
        name not in names.replace(",", " ").split() for names in _EXPORT_LIST.findall(extent.source.text)
    )


def _names(path: str, fragment: str) -> list[str]:
    """An operation goes by the names that its route suggests."""
    if " " not in fragment:
        return [fragment.rpartition(".")[2] or posixpath.basename(path).partition(".")[0]]
    method, route, *part = fragment.split()
    subject = " ".join(step for step in route.split("/") if step and step[0] not in "{:" and step != "api")
    role = "request" if not part else "query" if part[0] == "query" else "response"
    return [f"{subject} {role}", f"{_ROUTE_VERBS.get(method, method)} {subject} {role}"]
