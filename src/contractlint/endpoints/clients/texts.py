"""The text of the files in one language, searched for the words that narrow what is parsed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from contractlint.endpoints.clients import naming
from contractlint.endpoints.clients.scans import scan
from contractlint.project.checkout import Project
from contractlint.project.search import Corpus

_HOOK = re.compile(r"(?:const|function) (use[A-Z]\w*)")
_DEFAULT_EXPORT = re.compile(r"export default|module\.exports")
_DEFAULT_MEMBER = re.compile(
    r"(?m)export default (?:new )?[\w$.]+(?:\([^;]{0,400}?\))?\.([\w$]+)(?:;|$|\.bind\()"
)


class Texts:
    def __init__(self, project: Project, files: Sequence[str]) -> None:
        self.project = project
        self.files = files
        self._corpus = Corpus(project, files)

    def holding(self, *words: str) -> list[str]:
        """The paths. What their texts say is asked with a `scan`."""
        return self._corpus.holding(*words)

    def naming(self, name: str) -> list[str]:
        """Like `holding`, for a whole name."""
        return self._corpus.naming(name)

    def matching(self, pattern: re.Pattern[str], paths: Iterable[str]) -> Iterator[str]:
        return (path for path in paths if _matches(self.project, path, pattern.pattern, pattern.flags))

    def results_of(self, makers: set[str]) -> set[str]:
        """The names that are given to what some functions return, also by way of a React context's hook."""
        project = self.project
        hooks = [hook for maker in makers for path in self.naming(maker) for hook in _hooks(project, path)]
        return {
            name
            for maker in {*makers, *hooks}
            for path in self.naming(maker)
            for name in _assigned_names(project, path, maker)
        }

    def client_hooks(self, makers: Iterable[str]) -> set[str]:
        """The hooks that may give a client: those of the files that make one, and those named after axios."""
        paths = {*makers, *self.holding("const useAxios", "function useAxios")}
        return {hook for path in paths for hook in _declared_hooks(self.project, path)}

    def exporting_by_default(self, members: Iterable[str]) -> set[str]:
        """The files whose default export is one of these members, as in `export default new Api().send`."""
        return {
            path
            for name in members
            for path in self.naming(name)
            if name in _members_exported(self.project, path)
        }

    def default_imports(self, paths: Iterable[str]) -> set[str]:
        """The names under which the default exports of some files are imported."""
        return {
            name
            for stem in set(map(naming.stem_of, self.matching(_DEFAULT_EXPORT, paths)))
            for path in self.holding(stem)
            for name in _default_imports(self.project, path, stem)
        }


_default_imports = scan(naming.default_imports)


@scan
def _matches(text: str, pattern: str, flags: int) -> bool:
    return re.search(pattern, text, flags) is not None


@scan
def _members_exported(text: str) -> list[str]:
    return _DEFAULT_MEMBER.findall(text)


@scan
def _declared_hooks(text: str) -> list[str]:
    return _HOOK.findall(text)


@scan
def _hooks(text: str) -> list[str]:
    return _HOOK.findall(text) if "createContext" in text else []


@scan
def _assigned_names(text: str, maker: str) -> list[str]:
    return [name for start in naming.offsets(text, maker) if (name := naming.assigned_name(text, start))]
