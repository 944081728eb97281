"""Finds the OpenAPI document that a file is a part of, since its version decides what the part means."""

import posixpath
import re
from collections.abc import Iterator

from contractlint.core.errors import InputError
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.dialects import UNSTATED, Dialect, stated_dialect
from contractlint.project.checkout import Project

_DEPENDS_ON_DIALECT = re.compile(r"nullable|\$ref")
_VERSION = re.compile(r"""\b(?:openapi|swagger)["']?\s*:\s*["']?\d""")
_FILE_REFERENCE = re.compile(r"""\$ref["']?\s*:\s*(?:[>|]-?\s+)?["']?([^\s"'#,}]+)""")
_SUFFIXES = (".json", ".yaml", ".yml")


def dialect_of_file(project: Project, root: Node) -> Dialect:
    source = root.span.source
    if stated := stated_dialect(root):
        return stated
    if _DEPENDS_ON_DIALECT.search(source.text):
        for path in _candidates(project, source.path):
            try:
                if source.path in _parts(project, path):
                    return stated_dialect(load_document(project, path)) or UNSTATED
            except InputError:
                continue  # A neighbour that cannot be read is no part of this contract.
    return UNSTATED


def _candidates(project: Project, path: str) -> Iterator[str]:
    """The data files beside and above a file, nearest first, and then those with a telling name."""
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        names = sorted(name for name in project.list_dir(folder) if name.endswith(_SUFFIXES))
        yield from (posixpath.join(folder, name) for name in names)
    yield from project.files_named(
        tuple(stem + suffix for stem in ("openapi", "swagger") for suffix in _SUFFIXES)
    )


def _known_parts(_: Project) -> dict[str, set[str]]:
    return {}


def _parts(project: Project, path: str) -> set[str]:
    """The files that an OpenAPI document leads to; none for another file. Nothing is parsed to find them."""
    known = project.service(_known_parts)
    if path not in known:
        known[path] = parts = set[str]()
        pending = [path] if project.is_file(path) and _VERSION.search(project.source(path).text) else []
        while pending:
            current = pending.pop()
            for address in set(_FILE_REFERENCE.findall(project.source(current).text)):
                part = posixpath.normpath(posixpath.join(posixpath.dirname(current), address))
                if part not in parts and project.is_file(part):
                    parts.add(part)
                    pending.append(part)
    return known[path]
