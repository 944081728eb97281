"""Paths as a project spells them: relative, with `/`, and empty for the root."""

import os
from collections.abc import Iterator
from posixpath import normpath


def join(folder: str, relative: str) -> str:
    path = normpath(f"{folder}/{relative}" if folder else relative)
    return "" if path == "." else path


def relative_to(path: str, folder: str) -> str:
    """A path of this machine as seen from a folder. One on another Windows drive stays absolute."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return os.path.abspath(path).replace(os.sep, "/")


def child(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def upward(folder: str) -> Iterator[str]:
    """The folder, then each one above it, up to the root."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def nearness(path: str, other: str) -> int:
    """How long a way from the root two paths share."""
    return next(len(folder) for folder in upward(path) if is_within(other, folder))


def is_outside(path: str) -> bool:
    return path == ".." or path.startswith(("../", "/"))
