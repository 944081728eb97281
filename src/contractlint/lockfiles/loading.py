"""Which reader takes which lockfile, and which version a folder gets of a package."""

import posixpath
from collections.abc import Callable, Iterator
from pkgutil import resolve_name

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import NOWHERE, Source
from contractlint.documents.loading import load_document
from contractlint.lockfiles.model import Lockfile, Manifest, Package, convert
from contractlint.project.checkout import Project
from contractlint.project.paths import upward

_JAVASCRIPT = {
    "pnpm-lock.yaml": "pnpm:read",
    "bun.lock": "bun:read",
    "yarn.lock": "yarn:read",
    "npm-shrinkwrap.json": "npm:read",
    "package-lock.json": "npm:read",
    "deno.lock": "deno:read",
}
_READERS = {
    **_JAVASCRIPT,
    "Cargo.lock": "cargo:read",
    "uv.lock": "python:read_uv",
    "poetry.lock": "python:read_poetry",
}
_DIRECT_READERS = {**_JAVASCRIPT, "pnpm-lock.yaml": "pnpm:read_direct"}


def load_lockfile(project: Project, path: str) -> Lockfile:
    """Reads a lockfile, and adds the project's own packages where the format leaves them out."""
    root, name = posixpath.split(path)
    if name not in _READERS:
        hint = "`bun install --save-text-lockfile` writes bun.lock. " if name == "bun.lockb" else ""
        raise Unreadable(f"{path} is not a known lockfile", help=f"{hint}Known are {', '.join(_READERS)}.")
    lockfile = _read(project, path, _READERS[name])
    if lockfile.request_key:
        for file in project.files:
            folder, name = posixpath.split(file)
            if name == "package.json" and next(_lockfiles_above(project, folder), "") in _beside(root):
                _add_manifest(project, lockfile, root, folder)
    return lockfile


def locked_version(project: Project, folder: str, name: str) -> str | None:
    """The version that JavaScript in `folder` gets when it imports the package `name`, if a lockfile says."""
    for path in _lockfiles_above(project, folder):
        root, file = posixpath.split(path)
        try:
            lockfile = _read(project, path, _DIRECT_READERS[file])
        except InputError:
            continue
        own = {package.folder: package for package in lockfile.packages.values()}
        for above in upward(folder):
            user = own.get(_inside(root, above)) or _add_manifest(project, lockfile, root, above)
            if user and (copy := lockfile.packages.get(dict(user.needs).get(name, "?"))):
                return copy.version or None
            if (manifest := _manifest(project, above)) and name in manifest.requests:
                # It asks for the package, and this lockfile does not cover it.
                return None
            if above == root:
                break
        if len(versions := _versions_of(lockfile, name)) == 1:
            return versions.pop() or None
    return None


def _versions_of(lockfile: Lockfile, name: str) -> set[str]:
    return {package.version for package in lockfile.packages.values() if package.name == name}


def _loaded(_: Project) -> dict[tuple[str, str], Lockfile]:
    return {}


def _read(project: Project, path: str, reader: str) -> Lockfile:
    loaded = project.service(_loaded)
    if (path, reader) not in loaded:
        read: Callable[[Source], Lockfile] = resolve_name(f"contractlint.lockfiles.{reader}")
        loaded[path, reader] = read(project.source(path))
    return loaded[path, reader]


def _beside(folder: str) -> list[str]:
    return [posixpath.join(folder, name) for name in _JAVASCRIPT]


def _lockfiles_above(project: Project, folder: str) -> Iterator[str]:
    """The JavaScript lockfiles of the nearest folder, at or above this one, that has any."""
    for above in upward(folder):
        if found := [path for path in _beside(above) if project.is_file(path)]:
            return iter(found)
    return iter(())


def _inside(root: str, folder: str) -> str:
    return folder.removeprefix(root).lstrip("/")


def _manifest(project: Project, folder: str) -> Manifest | None:
    try:
        return convert(load_document(project, posixpath.join(folder, "package.json")), Manifest)
    except InputError:
        # A manifest only names a dependent; which copies there are does not depend on it.
        return None


def _add_manifest(project: Project, lockfile: Lockfile, root: str, folder: str) -> Package | None:
    if not lockfile.request_key or not (manifest := _manifest(project, folder)):
        return None
    inside = _inside(root, folder)
    if any(package.folder == inside for package in lockfile.packages.values()):
        return None
    needs = [(name, lockfile.request_key(name, wanted)) for name, wanted in manifest.requests.items()]
    package = lockfile.packages[f"./{inside}"] = Package("", "", NOWHERE, "", needs, inside)
    return package
