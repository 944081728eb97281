"""Reads a data file of the project, once."""

from collections.abc import Callable
from pkgutil import resolve_name
from posixpath import splitext

from contractlint.core.source import Source
from contractlint.documents.nodes import Node
from contractlint.project.checkout import Project

_PARSERS = {
    ".json": "json_nodes:parse_json",
    ".jsonc": "json_nodes:parse_json",
    ".yaml": "yaml_nodes:parse_yaml",
    ".yml": "yaml_nodes:parse_yaml",
    ".toml": "toml_nodes:parse_toml",
}


def _loaded(_: Project) -> dict[str, Node]:
    return {}


def load_document(project: Project, path: str) -> Node:
    """A file of another suffix is read as YAML."""
    loaded = project.service(_loaded)
    if path not in loaded:
        name = _PARSERS.get(splitext(path)[1].lower(), _PARSERS[".yaml"])
        parse: Callable[[Source], Node] = resolve_name(f"contractlint.documents.{name}")
        loaded[path] = parse(project.source(path))
    return loaded[path]
