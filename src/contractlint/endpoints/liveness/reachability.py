"""Searches backwards from a piece of code, through what uses it, for an entry point."""

import re
from collections.abc import Iterator
from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.endpoints.clients.naming import stem_of
from contractlint.endpoints.liveness.loading import PAGE_SUFFIXES, Loading
from contractlint.endpoints.liveness.mentions import (
    is_called_in,
    is_in_markup,
    means_its_own,
    references,
    spellings,
)
from contractlint.endpoints.liveness.steps import (
    CALLED,
    Export,
    Keys,
    Loaded,
    Member,
    Runs,
    Step,
    Value,
    Variable,
    bound_by,
    by_name,
    escaped,
    next_steps,
)
from contractlint.endpoints.model import METHODS
from contractlint.endpoints.naming import caller_names
from contractlint.imports.edges import Link
from contractlint.languages.bundles import is_bundle_at
from contractlint.languages.suffixes import COMPONENT_SUFFIXES, JAVASCRIPT_SUFFIXES
from contractlint.languages.syntax import SyntaxNode, child_in, child_of_type, children, text
from contractlint.languages.table import language_of
from contractlint.languages.typescript.files import ScriptFile
from contractlint.languages.typescript.modules import module
from contractlint.languages.typescript.single_file import markup_of
from contractlint.languages.typescript.tokens import name_of
from contractlint.project.checkout import Project
from contractlint.project.search import files_ending

_State = tuple[str, Step]
_ENTRY: _State = ("", Loaded())
_MAX_STATES = 5_000
_MAX_KEYS = 8
_SCOPES = ("statement_block", "program")
_AUTO_IMPORTERS = frozenset({"nuxt", "unplugin-auto-import", "unplugin-vue-components", "wxt"})
_CALLED_BY_FRAMEWORKS = frozenset({"load", "main", "init", *METHODS})


class _Start:
    """The place that a search is about."""

    def __init__(self, path: str, offset: int, name: str) -> None:
        self._path, self._offset, self._name = path, offset, name
        self.has_mattered = False
        """What the search found holds only for this place, and is not kept for the next."""

    def is_left_by(self, state: _State) -> bool:
        """Whether other code runs here than that around the place."""
        path, step = state
        if isinstance(step, Runs):
            return path != self._path or not step.node.start_byte <= self._offset < step.node.end_byte
        return isinstance(step, Loaded) and path != self._path

    def by_its_name(self, path: str, step: Step) -> Member | None:
        """Where another file hands on the whole client that has this function, its callers still name it."""
        is_handed_on = isinstance(step, Value) and path != self._path and step.keys[-1:] == (self._name,)
        return by_name((CALLED, self._name)) if is_handed_on and not self._name.islower() else None

    def is_in(self, path: str, file: ScriptFile, keys: Keys) -> bool:
        """Whether these keys name the very function that holds the place."""
        if path != self._path:
            return False
        if keys == ("default",):
            return "/components/" in f"/{path}"  # Elsewhere it may be a page or a handler.
        declarations = file.index.declared.get(keys[keys[0] == "default"], ())
        return any(node.start_byte <= self._offset < node.end_byte for node in declarations)


class Reachability:
    """Where it cannot tell, the code counts as live."""

    def __init__(self, project: Project, *, to_entry: bool = True) -> None:
        """Without `to_entry`, the search ends at the first other code that uses the place."""
        self._project, self._loading, self._to_entry = project, project.service(Loading), to_entry
        self._live: set[_State] = {_ENTRY}
        self._dead: set[_State] = set()

    def is_live(self, span: Span) -> bool:
        path = span.source.path
        if not path.endswith(JAVASCRIPT_SUFFIXES):
            return self._is_named_elsewhere(span)
        with suppress(InputError):
            offset = len(span.source.text[: span.start].encode())
            if node := self._file(path).root.descendant_for_byte_range(offset, offset):
                if not self._to_entry:
                    # What counts as other code depends on the place.
                    self._live, self._dead = {_ENTRY}, set()
                name = "".join(caller_names(self._project, span)[-1:])
                return self._search((path, Runs(node)), _Start(path, offset, name))
        return True

    def _search(self, start: _State, origin: _Start) -> bool:
        """Depth first, so that live code is soon done with."""
        seen, trail = {start}, [(start, self._after(start, origin))]
        while trail and len(seen) < _MAX_STATES:
            state = next(trail[-1][1], None)
            if state is None:
                trail.pop()
            elif state in self._live or len(getattr(state[1], "keys", ())) > _MAX_KEYS:
                self._live.update(state for state, _ in trail)
                return True
            elif state not in seen and state not in self._dead:
                seen.add(state)
                trail.append((state, self._after(state, origin)))
        if not trail and not origin.has_mattered:
            self._dead |= seen
        return bool(trail)

    def _after(self, state: _State, origin: _Start) -> Iterator[_State]:
        path, step = state
        if not self._to_entry and origin.is_left_by(state):
            yield _ENTRY
        if isinstance(step, Runs | Value):
            for further in next_steps(step):
                named = (
                    origin.by_its_name(path, step) if self._to_entry and isinstance(further, Runs) else None
                )
                origin.has_mattered |= named is not None
                yield path, named or further
            if step.node.type == "class_declaration" and self._loading.lacks_template(path):
                yield path, Value(step.node)
        elif isinstance(step, Variable):
            yield from self._uses(path, step)
        elif isinstance(step, Member):
            yield from self._named(path, step.name)
        elif isinstance(step, Export):
            yield from self._imports(path, step.keys, origin)
        else:
            yield from self._loaders(path)

    def _uses(self, path: str, variable: Variable) -> Iterator[_State]:
        name, keys, file = text(variable.name), variable.keys, self._file(path)
        scope = _scope_of(variable.name)
        yield from ((path, Value(node, keys)) for node in references(scope, file.source.data, name))
        if scope.parent:
            return
        if name in file.index.exported and not child_of_type(file.root, "export_clause"):
            yield path, Export((name, *keys))
        if path.endswith(COMPONENT_SUFFIXES):
            if is_in_markup(self._project.source(path), name):
                yield path, by_name(keys) or Loaded()
        elif not file.index.is_module and not file.index.exported:
            yield from self._global(path, name, keys)

    def _global(self, home: str, name: str, keys: Keys) -> Iterator[_State]:
        """A name that other files see without importing it."""
        yield from self._named(home, name, keys)
        for path in self._loading.code.naming(name):
            file = self._file(path) if path.endswith(JAVASCRIPT_SUFFIXES) else None
            if file and name not in file.index.declared and name not in file.index.imported:
                if path.endswith(COMPONENT_SUFFIXES) and is_in_markup(self._project.source(path), name):
                    yield path, by_name(keys) or Loaded()
                yield from (
                    (path, Value(node, keys)) for node in references(file.root, file.source.data, name)
                )

    def _named(self, home: str, name: str, keys: Keys = ()) -> Iterator[_State]:
        """Each use of a member of this name, whatever it is a member of.

        A word such as `recipe` names much else. In a file that does not import `home`, only its call counts.
        """
        is_word = _is_word(name) and not keys
        for path in files_ending(self._project, PAGE_SUFFIXES).naming(name):
            if not is_word or is_called_in(self._project.source(path).text, name):
                yield (home, member) if (member := by_name(keys)) else _ENTRY
        near = {home, *(link.importer for link in self._loading.importers(home))} if is_word else None
        for path in self._loading.code.naming(name):
            is_stranger = near is not None and path not in near
            if path.endswith(COMPONENT_SUFFIXES):
                source = self._project.source(path)
                is_used = is_called_in(markup_of(source), name) if is_stranger else is_in_markup(source, name)
                if is_used and (path == home or not means_its_own(source, name)):
                    yield path, by_name(keys) or Loaded()
            if path.endswith(JAVASCRIPT_SUFFIXES) and not is_bundle_at(self._project, path):
                file = self._file(path)
                for node in spellings(file.root, file.source.data, name):
                    if not (is_stranger and _is_of_another(node)):
                        yield from ((path, step) for step in _use_of_member(node, name, keys))

    def _imports(self, path: str, keys: Keys, origin: _Start) -> Iterator[_State]:
        loading = self._loading
        if path.endswith(COMPONENT_SUFFIXES):
            yield path, by_name(keys) or Loaded()
            return
        if loading.offers_exports(path):
            yield _ENTRY
        for link in self._importers(path, keys):
            yield from self._imported(link, keys)
        if not _AUTO_IMPORTERS.isdisjoint(loading.dependencies(path)):
            yield from self._global(path, stem_of(path) if keys[0] == "default" else keys[0], keys[1:])
        if loading.is_picked_at_run_time(path):
            yield _ENTRY
        if not loading.importers(path) and not loading.is_understood(path):
            # What uses a function may be loaded in a way that is not known. The function itself needs a user.
            origin.has_mattered = True
            if keys[0] in _CALLED_BY_FRAMEWORKS or not origin.is_in(path, self._file(path), keys):
                yield _ENTRY

    def _importers(self, path: str, keys: Keys) -> list[Link]:
        """Those that spell the name come first, since they are the likeliest to use it."""
        name = next(key for key in reversed(keys) if key != CALLED)
        naming = set(self._loading.code.naming(name))
        return sorted(self._loading.importers(path), key=lambda link: link.importer not in naming)

    def _loaders(self, path: str) -> Iterator[_State]:
        loading, is_component = self._loading, path.endswith(COMPONENT_SUFFIXES)
        links = loading.importers(path)
        offers = is_component or self._file(path).index.exported or self._file(path).index.stars
        if loading.is_entry(path) or not (links or (offers and loading.is_understood(path))):
            yield _ENTRY
        for link in links:
            yield from self._imported(link, ("default",) if is_component else ())
        if is_component and not _AUTO_IMPORTERS.isdisjoint(loading.dependencies(path)):
            yield _ENTRY  # The name of its tag is made from its folders, in ways that can be configured.
        if loading.is_picked_at_run_time(path):
            yield _ENTRY

    def _imported(self, link: Link, keys: Keys) -> Iterator[_State]:
        """Without keys, it is enough that the file is loaded."""
        path = link.importer
        if not path.endswith(JAVASCRIPT_SUFFIXES):
            yield _ENTRY
            return
        file = self._file(path)
        found = spellings(file.root, file.source.data, link.edge.specifier)
        # The specifier "." is also spelled by each dot, whose node has that text for its type.
        exact = (node for node in found if text(node) == link.edge.specifier)
        strings = [node.parent for node in exact if node.type != link.edge.specifier]
        users = [string.parent for string in strings if string and string.parent]
        for user in users:
            if user.type == "arguments" and user.parent:
                yield from ((path, step) for step in _required(user.parent, keys))
            elif keys and user.type in ("import_statement", "export_statement"):
                yield from ((path, step) for step in _taken(user, keys))
            else:
                yield path, Runs(user)
        if not users:
            yield path, Loaded()

    def _is_named_elsewhere(self, span: Span) -> bool:
        """Other languages get one step: something must name the function, or a decorator must register it."""
        language, names = language_of(span.source.path), caller_names(self._project, span)
        if language is None or not names or names[-1] in _CALLED_BY_FRAMEWORKS or names[-1].startswith("__"):
            return True
        before = span.source.text[: span.source.text.rfind(f" {names[-1]}(", 0, span.start)].splitlines()
        if before[-2:-1] and before[-2].lstrip().startswith("@"):
            return True
        paths = files_ending(self._project, language.suffixes).naming(names[-1])
        texts = [self._project.source(path).text for path in paths]
        # A base class or a protocol defines the method too, which is no use of it.
        definitions = sum(text.count(f"def {names[-1]}(") for text in texts)
        return sum(text.count(names[-1]) for text in texts) > max(definitions, 1)

    def _file(self, path: str) -> ScriptFile:
        return module(self._project, path).file


def _scope_of(name: SyntaxNode) -> SyntaxNode:
    """A name that is only assigned here may be declared anywhere above."""
    is_assigned = name.parent is not None and name.parent.type == "assignment_expression"
    while name.parent and (is_assigned or name.type not in _SCOPES):
        name = name.parent
    return name


def _is_of_another(name: SyntaxNode) -> bool:
    """It is read as data, as in `row.recipe.name`, and is not called, selected or made a handler."""
    access = name.parent
    if access is None or access.type != "member_expression" or access.parent is None:
        return False
    return access.parent.type not in ("call_expression", "jsx_expression", "arrow_function")


def _is_only_a_word(fragment: SyntaxNode) -> bool:
    """A plain word such as "save" names an action only where the file dispatches or maps actions."""
    if not _is_word(text(fragment)):
        return False
    root = fragment
    while root.parent:
        root = root.parent
    code = text(root)
    return not any(sign in code for sign in ("dispatch(", "mapActions", "emit(", "]("))


def _is_word(name: str) -> bool:
    return name.isalpha() and name.islower()


def _use_of_member(node: SyntaxNode, name: str, keys: Keys) -> Iterator[Step]:
    parent = node.parent
    if parent is None:
        return
    if parent.type == "member_expression" and node.type != "identifier":
        yield Value(parent, keys)
    elif node.type == "shorthand_property_identifier_pattern":
        yield Variable(node, keys)
    elif parent.type == "pair_pattern" and child_in(parent, "key") == node:
        yield from bound_by(parent.named_children[-1], keys)
    elif node.type == "string_fragment":
        # An action is dispatched by its name, and a template in a string calls a method.
        words = text(node)
        is_action = re.fullmatch(rf"(?:\w+/)*{re.escape(name)}", words) and not _is_only_a_word(node)
        if is_action or f"{name}(" in words or (f"{name}." in words and "<" in words):
            yield from escaped(node, keys)


def _taken(statement: SyntaxNode, keys: Keys) -> Iterator[Step]:
    """What an `import` or an `export … from` makes of an export."""
    is_import = statement.type == "import_statement"
    clause = child_of_type(statement, "import_clause")
    if not is_import and child_of_type(statement, "*") and keys[0] != "default":
        yield Export(keys)
    for part in children(clause or statement):
        if part.type == "identifier" and keys[0] == "default":
            yield Variable(part, keys[1:])
        elif part.type == "namespace_import":
            yield Variable(part.named_children[-1], keys)
        elif part.type == "namespace_export":
            yield Export((name_of(part.children[-1]), *keys))
        elif part.type in ("named_imports", "export_clause"):
            for specifier in children(part):
                original, local = specifier.named_children[0], specifier.named_children[-1]
                if name_of(original) == keys[0]:
                    yield Variable(local, keys[1:]) if is_import else Export((name_of(local), *keys[1:]))


def _required(call: SyntaxNode, keys: Keys) -> Iterator[Step]:
    """`require` and `await import` give the module. Any other use of `import()` may take all of it."""
    holder = call.parent if call.parent and call.parent.type == "await_expression" else call
    is_module = holder != call or text(call).startswith("require(")
    if keys and is_module:
        yield from (
            (Value(holder, keys), Value(holder, keys[1:])) if keys[0] == "default" else [Value(holder, keys)]
        )
    else:
        yield from escaped(call, keys)
