"""Files that show which variables can be set, such as `.env.example`, and the reads to hold them to."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.project.checkout import Project
from contractlint.shapes.model import Const

if TYPE_CHECKING:
    from contractlint.notations.environment.names import Name

_EXAMPLE = re.compile(
    r"(?:^|[/.])(?:(?:env|conf)(?:[._-]\w+)?[._-](?:example|sample|template|dist)|(?:example|sample)\.env)$"
)


def is_example(path: str) -> bool:
    return _EXAMPLE.search(path) is not None


def offered_in(project: Project, path: str) -> dict[str, Span]:
    """Empty for a file in some other format."""
    from contractlint.notations.environment.dotenv import variables

    with suppress(InputError):
        members = list(variables(project.source(path)))
        if all(isinstance(member, Const) for member in members):
            return {member.span.text: member.span for member in members if member.span.text[0].isupper()}
    return {}


def reads_in(project: Project, paths: Iterable[str], product: Iterable[str]) -> "list[Name]":
    """Those of whose name at least a part is known."""
    from contractlint.notations.environment.code import files_with_reads, names_read
    from contractlint.notations.environment.names import ANY

    found: list[Name] = []
    within = frozenset(product)
    for path in files_with_reads(project, paths):
        with suppress(InputError, RecursionError):
            found += (name for name in names_read(project, path, within) if name.text != ANY)
    return found
