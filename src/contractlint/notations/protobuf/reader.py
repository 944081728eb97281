"""References into protobuf: `api.proto#Usage`, or `api.proto#Order.Item` for a nested type."""

from contractlint.core.errors import Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.notations.constant_lists import refuse_function_options, type_from
from contractlint.notations.protobuf.files import ProtoFiles
from contractlint.notations.protobuf.shapes import ProtoShapes
from contractlint.notations.protobuf.syntax import Enum, Message, qualified
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.paths import FieldPath, parse_path

PROTOBUF = Notation("protobuf", "type")


def read(project: Project, reference: Reference) -> Found:
    declared, rest = _locate(project, reference)
    refuse_function_options(reference, "protobuf", declared.span)
    views = project.service(ProtoShapes).of(declared).forced()
    declaration = Declaration(declared.span.text, declared.span, PROTOBUF, views.reads, views.writes)
    return type_from(declaration, rest, reference.as_)


def symbols(project: Project, path: str) -> list[str]:
    file = project.service(ProtoFiles).file(path)
    return [name.removeprefix(f"{file.package}.") for name in file.types]


def symbol_span(project: Project, reference: Reference) -> Span:
    return _locate(project, reference)[0].extent


def _locate(project: Project, reference: Reference) -> tuple[Message | Enum, FieldPath]:
    """The longest start of the fragment that names a type, with or without its package."""
    file = project.service(ProtoFiles).file(reference.path)
    steps = parse_path(reference.fragment)
    if not steps:
        raise Unresolved(f"name a message or enum of {reference.path} after `#`")
    for length in range(len(steps), 0, -1):
        name = ".".join(map(str, steps[:length]))
        if declared := file.types.get(qualified(file.package, name)) or file.types.get(name):
            return declared, steps[length:]
    hint = suggestion(reference.fragment, symbols(project, reference.path))
    raise Unresolved(f"{reference.path} has no message or enum `{reference.fragment}`{hint}")
