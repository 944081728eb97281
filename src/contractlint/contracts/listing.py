"""Lists what a file declares that may state a contract, without reading any of it as a shape."""

from contractlint.contracts.namesakes import stem
from contractlint.ir.form import Definition
from contractlint.languages.table import language_of, open_module
from contractlint.notations.table import has_reader, may_declare, reader_for
from contractlint.project.checkout import Project

_SIGNS_OF_DATA = ("bject(", "enum(", "nion(", "extend(", "Literal[", "Union[", "Annotated[", "[", "{", "|")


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


def may_state_a_contract(definition: Definition) -> bool:
    """Types do, and so may a variable that holds a schema or a collection. Reading it decides."""
    if definition.kind != "variable":
        return definition.kind in ("class", "enum", "type")
    if definition.name.isupper() or stem(definition.name) != definition.name.replace("_", "").casefold():
        return True
    value = definition.extent.text[definition.span.end - definition.extent.start :]
    start = value[:120].partition("(\n")[0]
    return "=>" not in start and any(sign in start for sign in _SIGNS_OF_DATA)
