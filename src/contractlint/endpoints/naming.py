"""What to call the code around a place."""

from collections.abc import Iterator
from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Definition
from contractlint.languages.table import open_module
from contractlint.project.checkout import Project


def definition_at(project: Project, span: Span) -> Definition | None:
    """The named entry of a file's outline that holds this place."""
    with suppress(InputError):
        for definition in open_module(project, span.source.path).outline():
            if definition.name and _holds(definition.extent, span):
                return definition
    return None


def caller_names(project: Project, span: Span) -> list[str]:
    """The function that holds a call, after the class or object that it is in. Empty at the top level."""
    definition = definition_at(project, span)
    if definition is None:
        return []
    with suppress(InputError):
        code = definition.form
        if isinstance(code, form.ClassOf):
            members = [member.name for member in code.definitions if _holds(member.extent, span)]
            return [definition.name, *members[:1]]
        keys: list[str] = []
        for node in _down_to(code, span):
            if isinstance(node, form.Function):
                return [definition.name, *keys]
            if isinstance(node, form.Property) and isinstance(node.key, form.Constant):
                keys.append(str(node.key.value))
    return []


def caller_name(project: Project, span: Span) -> str:
    """For a message; the file stands in for a call at the top level."""
    names = caller_names(project, span)
    names = names[1:][-1:] if names[:1] == ["default"] else names
    return f"`{'.'.join(names)}`" if names else span.source.path


def _down_to(code: form.Form, span: Span) -> Iterator[form.Form]:
    node: form.Form | None = code
    while node:
        yield node
        node = next((child for child in form.children(node) if _reaches(child, span)), None)


def _reaches(node: form.Form, span: Span) -> bool:
    return _holds(node.span, span) or (isinstance(node, form.Property) and _holds(node.value.span, span))


def _holds(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start < outer.end
