"""Settles the kind of JavaScript imports: whether the compiler erases one, and whether a call is deferred."""

from collections.abc import Mapping
from functools import cached_property, partial

from msgspec import json

from contractlint.languages.edges import Edge
from contractlint.languages.manifests import Table, text
from contractlint.languages.summaries import note_summary, read_to_summarize
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.languages.typescript.scanner.exports import Exports
from contractlint.languages.typescript.scanner.uses import Answer, Question, answer_all
from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.disk import UNSURE
from contractlint.project.parallel import map_in_parallel

_CACHE_NAME = "import-kinds"
_FILES_PER_WORKER = 24
_MAX_RE_EXPORTS = 500
_Answers = dict[str, tuple[int, Question, list[Answer]]]


def _statement_of(index: int, edge: Edge) -> int:
    return index if edge.twin_of is None else edge.twin_of


def _keeps_imports(options: Table) -> bool:
    """Whether the compiler is told to keep an import however its names are used."""
    is_kept = options.get("importsNotUsedAsValues") in ("preserve", "error")
    return bool(is_kept or options.get("verbatimModuleSyntax") or options.get("preserveValueImports"))


def _question(options: Table, indexes: tuple[int, ...]) -> Question:
    factories = (text(options.get(key)) or "React" for key in ("jsxFactory", "jsxFragmentFactory"))
    is_classic = not text(options.get("jsx")).startswith("react-jsx")
    jsx_names = tuple(factory.partition(".")[0] for factory in factories if is_classic)
    return Question(indexes, options.get("emitDecoratorMetadata") is True, jsx_names)


class KindSettler:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._resolver = project.service(TypeScriptResolver)
        self._exports: dict[str, Exports] = {}
        self._is_saved = True

    @cached_property
    def _known(self) -> _Answers:
        return cache.load(self._project, _CACHE_NAME, _Answers) or {}

    def settle(self, doubtful: Mapping[str, Mapping[int, Edge]]) -> None:
        questions = {}
        for path, edges in doubtful.items():
            options = self._resolver.compiler_options(path)
            for edge in edges.values() if _keeps_imports(options) else ():
                if edge.kind == "load" and edge.or_kind == "type":
                    edge.or_kind = None
            if indexes := tuple(sorted({_statement_of(*item) for item in edges.items() if item[1].or_kind})):
                questions[path] = _question(options, indexes)
        self._ask(
            [(path, question) for path, question in questions.items() if not self._is_known(path, question)]
        )
        for path in questions:
            _, answered, answers = self._known[path]
            note_summary(self._project, path, "uses", json.encode(answered).decode(), answers)
            by_index = dict(zip(answered.indexes, answers, strict=True))
            for index, edge in doubtful[path].items():
                if edge.or_kind:
                    self._apply(edge, by_index[_statement_of(index, edge)])

    def _is_known(self, path: str, question: Question) -> bool:
        if path not in self._known:
            return False
        stamp, answered, _ = self._known[path]
        return (
            stamp == self._project.disk.stamp(path) != UNSURE
            and (answered.metadata, answered.jsx_names) == (question.metadata, question.jsx_names)
            and set(question.indexes) <= set(answered.indexes)
        )

    def _ask(self, questions: list[tuple[str, Question]]) -> None:
        disk = self._project.disk
        answers = map_in_parallel(partial(answer_all, self._project.reader), questions, _FILES_PER_WORKER)
        for (path, question), answer in zip(questions, answers, strict=True):
            self._known[path] = disk.stamp(path), question, answer
            self._is_saved = False

    def save(self) -> None:
        if not self._is_saved:
            known = {
                path: entry
                for path, entry in self._known.items()
                if self._project.disk.stamp(path) == entry[0]
            }
            cache.store(self._project, _CACHE_NAME, known)
            self._is_saved = True

    def _apply(self, edge: Edge, answer: Answer) -> None:
        module = edge.target.file
        are_types = (module and self._is_type(module, name, set()) for name in answer.unless_types)
        edge.kind, edge.or_kind = "type" if answer.unless_types and all(are_types) else answer.kind, None

    def _is_type(self, path: str, name: str, seen: set[tuple[str, str]]) -> bool | None:
        """Whether a module's export is only a type; None if it is not found."""
        if (path, name) in seen or len(seen) > _MAX_RE_EXPORTS or "ts" not in path.rpartition(".")[2]:
            return None
        seen.add((path, name))
        if path not in self._exports:
            self._exports[path] = Exports(path, read_to_summarize(self._project, path))
        origins = self._exports[path].look_up(name)
        note_summary(self._project, path, "export", name, origins)
        if isinstance(origins, bool):
            return origins
        for specifier, original, is_type in origins:
            module = self._resolver.resolve(path, specifier).file
            found = self._is_type(module, original, seen) if module else None
            if found is not None:
                return found or is_type
        return None
