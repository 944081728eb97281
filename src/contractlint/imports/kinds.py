"""Settles the kind of JavaScript imports: whether the compiler erases one, and whether a call is deferred."""

import re
from functools import cached_property, partial

from contractlint.errors import Unreadable
from contractlint.imports.edges import Edge, FileImports, Link
from contractlint.imports.resolvers.manifests import text
from contractlint.imports.resolvers.typescript import TypeScriptResolver
from contractlint.imports.scanners.files import script_bytes
from contractlint.imports.scanners.javascript import Script
from contractlint.imports.scanners.javascript_uses import Answer, Question, answer_all, bindings
from contractlint.project import cache
from contractlint.project.checkout import Project, read_if_there
from contractlint.project.disk import UNSURE
from contractlint.project.parallel import map_in_parallel

_CACHE_NAME = "import-kinds"
_FILES_PER_WORKER = 24
_MAX_RE_EXPORTS = 500
_DECLARATION = re.compile(
    rb"\n[ \t]*+(?=[adefilntvc])(export\s++)?(default\s++)?"
    rb"(?:(?:declare|abstract|async|const(?=\s++enum))\s++)*+"
    rb"(?:(interface|type)|const|let|var|class|enum|namespace|function\s*+\*?)\s++([\w$]++)"
)
_EXPORTED_VALUE = re.compile(rb"xport (?<=\nexport )(?:const|(?:async )?function|class) ([\w$]++)")
_EXPORT_LIST = re.compile(
    rb"xport(?<=\bexport)\s*+(?:(type\s*+)?(\{[^{}]*+\})(?!\s*+from)|default\s++([\w$]++)\s*+;?$)", re.M
)
_Answers = dict[str, tuple[int, Question, list[Answer]]]


class KindSettler:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._resolver = project.service(TypeScriptResolver)
        self._exports: dict[str, _Exports] = {}
        self._is_saved = True

    @cached_property
    def _known(self) -> _Answers:
        return cache.load(self._project, _CACHE_NAME, _Answers) or {}

    def settle(self, links: list[Link], imports: dict[str, FileImports]) -> None:
        asked: dict[str, set[int]] = {}
        for link in links:
            if self._is_preserved(link):
                link.edge.or_kind = None
            else:
                asked.setdefault(link.importer, set()).add(id(link.edge))
        questions = [
            self._question(
                path, tuple(index for index, edge in enumerate(imports[path].edges) if id(edge) in ids)
            )
            for path, ids in asked.items()
        ]
        self._ask([question for question in questions if not self._is_known(question)])
        for question in questions:
            _, answered, answers = self._known[question.path]
            _depend_on(self._project, question.path)
            by_index = dict(zip(answered.indexes, answers, strict=True))
            for index in question.indexes:
                self._apply(imports[question.path].edges[index], by_index[index])

    def _is_preserved(self, link: Link) -> bool:
        if link.edge.kind != "load" or link.edge.or_kind != "type":
            return False
        options = self._resolver.compiler_options(link.importer)
        is_kept = options.get("importsNotUsedAsValues") in ("preserve", "error")
        return bool(is_kept or options.get("verbatimModuleSyntax") or options.get("preserveValueImports"))

    def _question(self, path: str, indexes: tuple[int, ...]) -> Question:
        options = self._resolver.compiler_options(path)
        factories = (text(options.get(key)) or "React" for key in ("jsxFactory", "jsxFragmentFactory"))
        is_classic = not text(options.get("jsx")).startswith("react-jsx")
        jsx_names = tuple(factory.partition(".")[0] for factory in factories if is_classic)
        return Question(path, indexes, options.get("emitDecoratorMetadata") is True, jsx_names)

    def _is_known(self, question: Question) -> bool:
        if question.path not in self._known:
            return False
        stamp, answered, _ = self._known[question.path]
        return (
            stamp == self._project.disk.stamp(question.path) != UNSURE
            and (answered.metadata, answered.jsx_names) == (question.metadata, question.jsx_names)
            and set(question.indexes) <= set(answered.indexes)
        )

    def _ask(self, questions: list[Question]) -> None:
        disk = self._project.disk
        stamps = [disk.stamp(question.path) for question in questions]
        answers = map_in_parallel(partial(answer_all, disk.prefix), questions, _FILES_PER_WORKER)
        for stamp, question, answer in zip(stamps, questions, answers, strict=True):
            self._known[question.path] = stamp, question, answer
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
        are_types = (module and self._is_type(module, name.encode(), set()) for name in answer.unless_types)
        edge.kind, edge.or_kind = "type" if answer.unless_types and all(are_types) else answer.kind, None

    def _is_type(self, path: str, name: bytes, seen: set[tuple[str, bytes]]) -> bool | None:
        """Whether a module's export is only a type; None if it is not found."""
        if (path, name) in seen or len(seen) > _MAX_RE_EXPORTS or "ts" not in path.rpartition(".")[2]:
            return None
        seen.add((path, name))
        if path not in self._exports:
            self._exports[path] = _Exports(self._project, path)
        exports = self._exports[path]
        if exports.is_plain_value(name):
            return False
        if name in exports.is_type:
            return exports.is_type[name]
        for specifier, original, is_type in exports.origins(name):
            module = self._resolver.resolve(path, specifier).file
            found = self._is_type(module, original, seen) if module else None
            if found is not None:
                return found or is_type
        return None


def _depend_on(project: Project, path: str) -> None:
    """From now on all of the file matters, not only its imports."""
    project.seen.files.setdefault(path, (project.disk.stamp(path), b""))


class _Exports:
    """The names that a TypeScript module exports, read from the starts of its lines."""

    def __init__(self, project: Project, path: str) -> None:
        self._path = path
        _depend_on(project, path)
        self._data = script_bytes(read_if_there(project.disk.prefix, path))
        self._locals: dict[bytes, bytes] = {}

    def is_plain_value(self, name: bytes) -> bool:
        """Settles most names at a glance."""
        return name in self._plain_values

    @cached_property
    def _plain_values(self) -> set[bytes]:
        return set(_EXPORTED_VALUE.findall(self._data))

    @cached_property
    def is_type(self) -> dict[bytes, bool]:
        exported: dict[bytes, bool] = {}
        declared: dict[bytes, bool] = {}
        for is_exported, is_default, is_type, name in _DECLARATION.findall(b"\n" + self._data):
            names, name = (exported, b"default" if is_default else name) if is_exported else (declared, name)
            names[name] = names.get(name, True) and bool(is_type)
        for is_type_list, clause, default in _EXPORT_LIST.findall(self._data):
            for local, name, is_marked in bindings(clause) if clause else [(default, b"default", False)]:
                if is_type_list or is_marked or local in declared:
                    is_only_type = bool(is_type_list or is_marked or declared[local])
                    exported[name] = exported.get(name, True) and is_only_type
                else:
                    self._locals[name] = local
        return exported

    @cached_property
    def _script(self) -> Script:
        try:
            return Script(self._path, self._data)
        except Unreadable:
            return Script(self._path, b"")

    def origins(self, name: bytes) -> list[tuple[str, bytes, bool]]:
        """Where an export may come from, its name there, and whether it is marked `type`."""
        named, starred = [], []
        for found, (at, clause) in zip(self._script.imports, self._script.sites, strict=False):
            is_export, is_type = self._data.startswith(b"export", at), found.kind == "type"
            for original, local, is_marked in (
                bindings(clause.removeprefix(b"type" * is_type)) if clause else ()
            ):
                if local == b"*":
                    starred.append((found.specifier, name, is_type))
                elif local == (name if is_export else self._locals.get(name)):
                    named.append((found.specifier, original, is_type or is_marked))
        return named or starred
