"""The text of the files in one language, searched for the words that narrow what is parsed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from contractlint.endpoints.clients import naming
from contractlint.endpoints.scope import is_bundle
from contractlint.project.checkout import Project
from contractlint.project.search import Corpus

_HOOK = re.compile(r"(?:const|function) (use[A-Z]\w*)")
_DEFAULT_EXPORT = re.compile(r"export default|module\.exports")


class Texts:
    def __init__(self, project: Project, files: Sequence[str]) -> None:
        self.project = project
        self.files = files
        self._corpus = Corpus(project, files)
        self._texts: dict[str, str] = {}

    def of(self, path: str) -> str:
        self.project.dependencies.start_at(path)
        if path not in self._texts:
            text = self.project.linked_source(path).text
            self._texts[path] = "" if is_bundle(text) else text
        return self._texts[path]

    def holding(self, *words: str) -> Iterator[tuple[str, str]]:
        """Each path with its text."""
        return ((path, self.of(path)) for path in self._corpus.holding(*words))

    def naming(self, name: str) -> Iterator[tuple[str, str]]:
        """Like `holding`, for a whole name."""
        return ((path, self.of(path)) for path in self._corpus.naming(name))

    def paths_naming(self, name: str) -> list[str]:
        return self._corpus.naming(name)

    def results_of(self, makers: set[str]) -> set[str]:
        """The names that are given to what some functions return, also by way of a React context's hook."""
        hooks = [
            hook
            for maker in makers
            for _, text in self.naming(maker)
            if "createContext" in text
            for hook in _HOOK.findall(text)
        ]
        return {
            name
            for maker in {*makers, *hooks}
            for _, text in self.naming(maker)
            for start in naming.offsets(text, maker)
            if (name := naming.assigned_name(text, start))
        }

    def default_imports(self, paths: Iterable[str]) -> set[str]:
        """The names under which the default exports of some files are imported."""
        stems = {naming.stem_of(path) for path in paths if _DEFAULT_EXPORT.search(self.of(path))}
        return {
            name
            for stem in stems
            for _, text in self.holding(stem)
            for name in naming.default_imports(text, stem)
        }
