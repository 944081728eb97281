"""Reads manifests. One that is broken counts as empty, and its error is kept for whoever depends on it."""

from contextlib import suppress
from typing import Any, TypeAlias

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Source
from contractlint.documents.json_nodes import parse_json
from contractlint.project.checkout import Project, decode

Table: TypeAlias = dict[str, Any]


def table(value: object, *keys: str) -> Table:
    """The map at these keys; an empty one if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def texts(value: object) -> list[str]:
    """The strings of a list, or the one string."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


class Manifests:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._tables: dict[str, Table] = {}
        self.problems: dict[str, InputError] = {}

    def read(self, path: str) -> Table:
        """Empty if there is no such file."""
        if path not in self._tables:
            self._tables[path] = {}
            try:
                if self._project.is_file(path):
                    self._tables[path] = self._parse(path)
            except InputError as error:
                error.span = error.span or Source(path, "").span()
                self.problems[path] = error
        return self._tables[path]

    def _parse(self, path: str) -> Table:
        source = decode(path, self._project.read_bytes(path))
        data: object
        if path.endswith(".toml"):
            from contractlint.documents.toml_nodes import toml_values

            data = toml_values(source)
        elif path.endswith(".yaml"):
            from contractlint.documents.yaml_nodes import parse_yaml

            data = parse_yaml(source).plain() or {}
        elif path.endswith("package.json"):
            data = parse_json(source, comments=False).plain()
        else:
            data = parse_json(source).plain() if "{" in source.text or "[" in source.text else {}
        if not isinstance(data, dict):
            raise Unreadable(f"{path} must hold a map", source.span())
        return data


def text_of(project: Project, path: str) -> str:
    """The text of a manifest that is only searched; empty if there is none."""
    with suppress(InputError):
        if project.is_file(path):
            data = project.read_bytes(path)
            # PowerShell saves the output of `pip freeze` as UTF-16.
            encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
            return data.decode(encoding, "replace").replace("\r\n", "\n")
    return ""
