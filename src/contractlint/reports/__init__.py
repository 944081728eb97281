"""Output formats. Each is one module here with `render(report, target) -> str`, and one row of `FORMATS`."""

import os
import posixpath
from functools import cached_property
from importlib import import_module

from contractlint.findings import Report

FORMATS = ("text", "json")


class Target:
    """Where a report is shown."""

    def __init__(self, root: str = ".", color: bool = False) -> None:
        self.root = root
        self.color = color

    def repository_path(self, path: str) -> str:
        """The path from the top of the git checkout, which is what CI services attach findings to."""
        return posixpath.normpath(posixpath.join(self._prefix, path))

    @cached_property
    def _prefix(self) -> str:
        top = root = os.path.realpath(self.root)
        while not os.path.exists(os.path.join(top, ".git")):
            if top == os.path.dirname(top):
                return ""
            top = os.path.dirname(top)
        return os.path.relpath(root, top).replace(os.sep, "/")


def render(report: Report, format_: str, target: Target) -> str:
    return str(import_module(f"{__name__}.{format_}").render(report, target))
