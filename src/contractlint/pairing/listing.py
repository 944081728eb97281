"""Lists what a file declares that may state a contract, without reading any of it as a shape."""

from collections.abc import Iterable
from contextlib import suppress

from contractlint.config.options import DeclarationOptions
from contractlint.core.errors import InputError
from contractlint.ir.form import Definition
from contractlint.languages.table import language_of, open_module
from contractlint.notations.table import has_reader, may_declare, reader_for
from contractlint.project.checkout import Project

_BUILDERS = ("object", "enum", "union", "extend", "merge", "literal", "annotated", "picklist")
"""How the names of the calls that make a schema or a type end."""
_WRAPPERS = ("newSet(", "Object.freeze(", "frozenset(", "[]string", "[...]string", "&")
_LITERAL_STARTS = ('"', "'", *"0123456789")


def declared_names(project: Project, path: str) -> list[str]:
    """Each is a fragment, so that `path#name` is a reference. It raises `InputError` for a broken file."""
    if not has_reader(path):
        return []
    if language_of(path):
        outline = open_module(project, path).outline()
        return list(dict.fromkeys(entry.name for entry in outline if may_state_a_contract(entry)))
    if not may_declare(project, path):
        return []
    # An operation, such as `POST /orders`, is paired by its route and not by its name.
    return [name for name in reader_for(path).symbols(project, path) if " " not in name]


def declarations_in(project: Project, paths: Iterable[str]) -> list[DeclarationOptions]:
    """A reference to each declaration of these files. A broken file has none."""
    found: list[DeclarationOptions] = []
    for path in paths:
        with suppress(InputError, RecursionError):
            found += (DeclarationOptions(at=f"{path}#{name}") for name in declared_names(project, path))
    return found


def may_state_a_contract(definition: Definition) -> bool:
    """Types do, and so may a variable that holds a schema or literals. To evaluate any other is slow."""
    if definition.kind != "variable":
        return definition.kind in ("class", "enum", "type")
    name = definition.name
    if name.lower().endswith("schema") or "".join(definition.derives_from).lower().endswith(_BUILDERS):
        return True
    text = definition.extent.source.text[definition.span.end : definition.extent.end]
    value = "".join(text[:300].partition("=")[2].split())
    if name[:1].isupper() and not name.isupper() and "|" in value.partition("(")[0].replace("||", ""):
        return True
    return _starts_with_a_literal(value) and (name[:1].isupper() or not value.startswith(_LITERAL_STARTS))


def _starts_with_a_literal(value: str) -> bool:
    for wrapper in _WRAPPERS:
        value = value.removeprefix(wrapper)
    first = value.lstrip("[({")
    return first.startswith((*_LITERAL_STARTS, "/", "#")) or (
        value.startswith("{") and first.partition(":")[2].startswith(_LITERAL_STARTS)
    )
