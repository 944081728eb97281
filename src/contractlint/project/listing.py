"""Which files of a project are its own: not ignored by git, not installed, and not a second name for one."""

import os
from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.project.checkout import Contents, Project
from contractlint.project.disk import git_top
from contractlint.project.ignoring import IgnoreFile, ignored_names
from contractlint.project.paths import child, parent

NEVER_LISTED = frozenset({".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__"})


def list_files(project: Project) -> Contents:
    """Links are left out: what they lead to is listed under its real path, and so no loop is entered."""
    ignores = project.service(Ignores)
    found: list[str] = []
    closed = {}
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        listing = project.listing(folder)
        if folder and ("pyvenv.cfg" in listing.files or "conda-meta" in listing.folders):
            continue
        if listing.problem:
            closed[folder] = listing.problem
        prefix = child(folder, "")
        names = listing.files.difference(listing.links, NEVER_LISTED)
        folders = {f"{name}/" for name in listing.folders.difference(listing.links, NEVER_LISTED)}
        if chain := ignores.chain(folder):
            ignored = ignored_names(chain, prefix, names | folders)
            names, folders = names - ignored, folders - ignored
        # Runs that are already in order make the last sort quick.
        found += [prefix + name for name in sorted(names)]
        waiting += [prefix + name[:-1] for name in sorted(folders, reverse=True)]
    return Contents(sorted(found), closed)


class Ignores:
    """Tells whether git would ignore a path, whether or not anything is there."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._chains: dict[str, tuple[IgnoreFile, ...]] = {}
        self._folders: dict[str, bool] = {"": False}

    def is_ignored(self, path: str) -> bool:
        return self.is_ignored_folder(parent(path)) or self._matches(path, "")

    def is_ignored_folder(self, path: str) -> bool:
        if path not in self._folders:
            self._folders[path] = self.is_ignored_folder(parent(path)) or self._matches(path, "/")
        return self._folders[path]

    def _matches(self, path: str, slash: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in NEVER_LISTED or bool(
            ignored_names(self.chain(folder), child(folder, ""), {name + slash})
        )

    def chain(self, folder: str) -> tuple[IgnoreFile, ...]:
        if folder not in self._chains:
            chain = self.chain(parent(folder)) if folder else _above_root(self._project)
            if self._project.is_file(path := child(folder, ".gitignore")):
                with suppress(InputError):
                    text = self._project.read_bytes(path).decode("utf-8-sig", "replace")
                    chain = (*chain, IgnoreFile(text, below=child(folder, "")))
            self._chains[folder] = chain
        return self._chains[folder]


def _above_root(project: Project) -> tuple[IgnoreFile, ...]:
    """The rules of the repository that the root lies in, unless they ignore the root itself."""
    names = project.root.split(os.sep)
    top = len((git_top(project.root) or project.root).rstrip(os.sep).split(os.sep))
    texts: dict[int, str] = {}
    for depth in range(top, len(names)):
        texts[depth] = project.read_above("../" * (len(names) - depth) + ".gitignore").decode(
            "utf-8-sig", "replace"
        )
        if ignored_names(_seen_from(names[:depth], texts), "", {f"{names[depth]}/"}):
            return ()
    return _seen_from(names, texts)


def _seen_from(names: list[str], texts: dict[int, str]) -> tuple[IgnoreFile, ...]:
    return tuple(
        IgnoreFile(text, above="".join(f"{name}/" for name in names[depth:])) for depth, text in texts.items()
    )
