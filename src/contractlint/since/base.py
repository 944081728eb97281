"""The commit that a change starts from."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from contractlint.config.options import DeclarationOptions
from contractlint.notations.table import has_reader
from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.disk import digest
from contractlint.project.history import Changes, changes_since, clean_head, copy_at, merge_base

T = TypeVar("T")


class Base:
    """It is checked out only if something is asked that the cache does not know."""

    def __init__(self, present: Project, commit: str, stack: ExitStack) -> None:
        self.present, self.commit, self._stack = present, commit, stack

    @cached_property
    def root(self) -> str:
        present = self.present
        copy = copy_at(present.root, self.commit, keep=present.use_cache, is_needed=has_reader)
        return self._stack.enter_context(copy)

    @cached_property
    def project(self) -> Project:
        return Project(self.root, self.present.exclude, use_cache=self.present.use_cache)

    @cached_property
    def changes(self) -> Changes:
        return changes_since(self.present.root, self.commit)

    def as_now(self, options: DeclarationOptions) -> DeclarationOptions:
        return _moved(options, self.changes.renamed)

    def as_then(self, options: DeclarationOptions) -> DeclarationOptions:
        return _moved(options, self._former_paths)

    def former_path(self, path: str) -> str:
        return self._former_paths.get(path, path)

    @cached_property
    def _former_paths(self) -> dict[str, str]:
        return {present: former for former, present in self.changes.renamed.items()}

    def remembered(self, name: str, statement: str, kind: type[T], compute: Callable[[], T]) -> T:
        """A commit never changes, so a result holds as long as `statement`, which is all else it rests on."""
        key = _key(self.commit, statement)
        for entry in (f"base-{name}", f"head-{name}"):
            stored = cache.load(self.present, entry, tuple[bytes, kind])  # type: ignore[valid-type]
            if stored and stored[0] == key:
                return stored[1]
        value = compute()
        cache.store(self.present, f"base-{name}", (key, value))
        return value

    def remember_head(self, name: str, statement: str, value: object) -> None:
        """Today's commit is the base of the next change, so its result is kept if nothing is uncommitted."""
        if self.present.use_cache and (head := clean_head(self.present.root)):
            cache.store(self.present, f"head-{name}", (_key(head, statement), value))


def _key(commit: str, statement: str) -> bytes:
    return digest(f"{commit}\0{statement}".encode(errors="surrogatepass"))


def _moved(options: DeclarationOptions, paths: dict[str, str]) -> DeclarationOptions:
    path, mark, fragment = options.at.partition("#")
    return replace(options, at=paths.get(path, path) + mark + fragment)


@contextmanager
def base_of(present: Project, revision: str) -> Iterator[Base]:
    with ExitStack() as stack:
        yield Base(present, merge_base(present.root, revision), stack)
