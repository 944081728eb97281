"""Finds out whether another module changes a constant as it loads, as a plugin fills a registry.

Whether and in which order modules load is not known, so such a constant is unknown. A search for its name
narrows the files, and only a file whose text shows a change is parsed.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse

from contractlint.core.errors import InputError
from contractlint.core.source import Source, Span
from contractlint.evaluate.changes import change_places, covers, is_change, mentions
from contractlint.evaluate.loading import declares
from contractlint.evaluate.values import Record, Sequence, Unknown, Value
from contractlint.ir.form import Definition, Function, Name, Unsupported, walk
from contractlint.ir.modules import Module, Namespace
from contractlint.languages.bundles import is_minified
from contractlint.languages.table import language_of, open_module
from contractlint.languages.text_scans import scan
from contractlint.project.checkout import Project
from contractlint.project.search import Corpus

_READ_ONLY = re.compile(r"\bas\s+const[\s;]*$|\A[^=]*=\s*(?:Object\.freeze|frozenset|MappingProxyType)\(")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|__tests__/|test_|conftest\.)|[._](?:test|spec)\.\w+$")
"""What a test does to a constant is no part of the program."""
_QUALIFIER = re.compile(r"(?:[\w$]+\.)*\Z")
_MAX_QUALIFIER_LENGTH = 200


def unless_changed_by_importer(project: Project, name: str, value: Value, declared: Span) -> Value:
    """The value of a module's variable, or an unknown if the loading of another module changes it."""
    if not _is_mutable(value):
        return value
    home = open_module(project, declared.source.path)
    constant = next((found for found in home.outline() if found.span.start == declared.start), None)
    if constant is None or not constant.is_exported or _READ_ONLY.search(constant.extent.text):
        return value
    files = _files_like(project, declared.source.path)
    for target in (constant, *_functions_that_change(name, home)):
        for path in files.naming(target.name):
            # The value is kept for the whole run, so all later work rests on the scan, or on the file.
            if _has_use(project, path, target.name) and (place := _change_in(project, path, target)):
                return Unknown(place, f"`{name}` is changed by another module as it loads")
    return value


def _is_mutable(value: Value) -> bool:
    if isinstance(value, Sequence):
        return value.kind != "tuple"
    return isinstance(value, Record) and value.kind in ("object", "map")


def _files_like(project: Project, path: str) -> Corpus:
    """The files in the language of a module. It is among them, so that all modules share one index."""
    language = language_of(path)
    return project.service(_ProgramFiles).with_suffixes(language.suffixes if language else ())


class _ProgramFiles:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._corpora: dict[tuple[str, ...], Corpus] = {}

    def with_suffixes(self, suffixes: tuple[str, ...]) -> Corpus:
        if suffixes not in self._corpora:
            paths = (path for path in self._project.files if path.endswith(suffixes))
            self._corpora[suffixes] = Corpus(self._project, filterfalse(_TEST_FILE.search, paths))
        return self._corpora[suffixes]


def _functions_that_change(name: str, module: Module) -> list[Definition]:
    """The exported functions of a module that change its variable, themselves or through others."""
    functions = [
        definition
        for definition in module.outline()
        if definition.kind in ("function", "variable") and definition.name != name
    ]
    found = [
        function
        for function in functions
        if change_places(name, function.extent) and _uses_global(function, name)
    ]
    for changer in found:
        found += [other for other in functions if other not in found and mentions(changer.name, other.extent)]
    return [function for function in found if function.is_exported]


def _change_in(project: Project, path: str, target: Definition) -> Span | None:
    """A place where loading a file changes the constant, or calls the function, that `target` is."""
    if path == target.span.source.path:
        return None
    # A file that cannot be read, or whose import is broken, cannot load either.
    with suppress(InputError):
        for place in _uses(project.source(path), target.name):
            module = open_module(project, path)
            if _runs_at_load(module, place) and _meaning(module, place) is target:
                return place
    return None


@scan
def _has_use(text: str, name: str) -> bool:
    """A bundle imports none of the source, but has its own copy of it."""
    return any(_uses(Source("", text), name)) and not is_minified(text)


def _uses(source: Source, name: str) -> Iterator[Span]:
    """The places where the text calls or changes a name or an alias of it, each with its qualifier."""
    text = source.text
    aliases = re.findall(rf"{re.escape(name)}\s+as\s+([\w$]+)", text)
    for spelling in (name, *aliases):
        for found in re.finditer(rf"{re.escape(spelling)}(?![\w$])", text):
            qualifier = _QUALIFIER.search(text, max(found.start() - _MAX_QUALIFIER_LENGTH, 0), found.start())
            start, end = qualifier.start() if qualifier else found.start(), found.end()
            is_call = text.startswith("(", end) or text.endswith("@", 0, start)
            # An assignment to a bare name only gives that name a new meaning in this file.
            is_rebinding = start == found.start() and text[end : end + 2].lstrip().startswith("=")
            if is_call or (is_change(text, start, end) and not is_rebinding):
                yield source.span(start, end)


def _runs_at_load(module: Module, place: Span) -> bool:
    """Whether a place is in a decorator, a statement of the top level, or a function that one names."""
    outline = module.outline()
    owner = next((found for found in outline if covers(found.extent, place)), None)
    if owner is None:
        return False
    if place.start < owner.span.start and owner.kind in ("function", "class"):
        return True
    if not _is_code(place, owner) or not _uses_global(owner, place.text.partition(".")[0]):
        return False
    if owner.kind == "statement" or (owner.kind == "variable" and not _is_in_function(place, owner)):
        return True
    statements = (found for found in outline if found.kind == "statement")
    return any(
        mentions(owner.name, statement.extent) and _uses_global(statement, owner.name)
        for statement in statements
    )


def _is_in_function(place: Span, owner: Definition) -> bool:
    return any(isinstance(part, Function) and covers(part.span, place) for part in walk(owner.form))


def _is_code(place: Span, owner: Definition) -> bool:
    """Whether a name starts at a place, which may also lie in a comment or a string."""
    return any(isinstance(part, Name | Unsupported) and covers(part.span, place) for part in walk(owner.form))


def _uses_global(definition: Definition, name: str) -> bool:
    """Whether some code uses a name of the module, and not just a local of the same name."""
    form = definition.form
    if any(isinstance(part, Unsupported) for part in walk(form)):
        return True
    return name in form.mentions and not declares(name, form)


def _meaning(module: Module, place: Span) -> object:
    """What a dotted name stands for."""
    first, *members = place.text.split(".")
    target = module.lookup(first, place)
    for member in members:
        target = target.member(member) if isinstance(target, Namespace) else None
    return target
