"""The variable names in a dotenv file. Those of settings that are commented out count too."""

import io
import posixpath
import re
from collections.abc import Iterator

from dotenv.parser import parse_stream

from contractlint.core.errors import Unreadable, Unresolved
from contractlint.core.source import Source, Span
from contractlint.notations.references import Found, Reference
from contractlint.notations.values import value_list
from contractlint.project.checkout import Project
from contractlint.shapes.model import Const, Shape, Unknown

_COMMENTED_OUT = re.compile(
    r"""#+ *(?:export +)?([A-Z][A-Z0-9_]+)(?:=| = )(?:["'].*|\S*|\S+ +\S+)\s*(?:#.*)?"""
)
"""A comment with more words after the value is prose."""


def read(project: Project, reference: Reference) -> Found:
    if reference.fragment:
        raise Unresolved(f"{reference.path} is read whole; remove `#{reference.fragment}`")
    source = project.source(reference.path)
    members = list(variables(source))
    if not members:
        raise Unresolved(f"{reference.path} lists no variable")
    return Found(value_list(posixpath.basename(reference.path), members[0].span, members))


def symbols(project: Project, path: str) -> list[str]:
    return []


def symbol_span(project: Project, reference: Reference) -> Span:
    raise Unreadable(f"{reference.path} has no symbols; remove `#{reference.fragment}`")


def variables(source: Source) -> Iterator[Shape]:
    """A `Const` for each name, and an `Unknown` for each line that is not a setting."""
    offset = 0
    for binding in parse_stream(io.StringIO(source.text)):
        text = binding.original.string
        start, line = offset + len(text) - len(text.lstrip()), text.strip()
        offset += len(text)
        if binding.key:
            start += line.find(binding.key, len("export") if re.match(r"export\s", line) else 0)
            yield Const(source.span(start, start + len(binding.key)), binding.key)
        elif binding.error and (loose := re.match(r"(?:export +)?(\w+)=", line)):
            # Only the name matters, and loaders differ on what a value may hold.
            yield Const(source.span(start + loose.start(1), start + loose.end(1)), loose[1])
        elif binding.error:
            yield Unknown(source.span(start, start + len(line)), "this line is not `NAME=value`")
        elif setting := _COMMENTED_OUT.fullmatch(line):
            yield Const(source.span(start + setting.start(1), start + setting.end(1)), setting[1])
