"""What uses the function that a call stands in."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.documents.loading import load_document
from contractlint.endpoints.clients import naming
from contractlint.endpoints.clients.mutations import mutating
from contractlint.endpoints.clients.parents import parent_of
from contractlint.endpoints.clients.scans import scan
from contractlint.endpoints.clients.sites import Sites
from contractlint.endpoints.clients.texts import Texts
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.values import Closure, Frame, Instance, Site, alternatives
from contractlint.ir import form
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES, TEMPLATE_SUFFIXES
from contractlint.project.search import files_ending, files_holding

MAX_CALLERS = 8
_IMPORTED_ONLY = re.compile(r"/(?:components|contexts)/.*\.[jt]sx?$")
_PLATFORM_AND_SUFFIX = re.compile(r"(?:\.(?:ios|android|native|web))?\.\w+$")
_MAX_ORPHANS = 12
_IMPORT_START = re.compile(r"import\s+(?:[\w$]+\s*,\s*)?\{[\w$\s,]*$")
_RE_EXPORT = re.compile(r"export\s*\{[\w$\s,]*\}\s*from\b")
_MODIFIERS = re.compile(r"\s+(?:(?:public|static|async) )*")
_METHOD_START = re.compile(r": (?:async )?(?:function\b|\(.*=>)|\(.*\).* \{$", re.MULTILINE)
_TAKEN_WHOLE = r"(?:\*\s*(?:as [\w$]+\s+)?from\s*|(?:import|require)\(\s*)"
_DEFAULT_IMPORT = r"""import ([\w$]+) from ["'][^"'\n]*/%s(?:\.\w+)?["']"""
_MEMBER = re.compile(r"\s*\??\.\s*([\w$]+)")
_MAX_USES = 40
_CALLED_BY_FRAMEWORKS = frozenset({"default", "load", "main", "GET", "POST", "PUT", "PATCH", "DELETE"})


class Callers:
    def __init__(self, texts: Texts, sites: Sites) -> None:
        self._texts = texts
        self._sites = sites
        self._named: dict[str, list[Site]] = {}
        self._giving: dict[form.Form, list[Site]] = {}

    def of(self, frame: Frame) -> list[Site]:
        """The first few calls that give a function its arguments."""
        if frame.code not in self._giving:
            sites = chain(self.by_name(frame), mutating(frame, self._texts, self.by_name))
            self._giving[frame.code] = list(islice(sites, MAX_CALLERS))
        return self._giving[frame.code]

    def by_name(self, frame: Frame) -> list[Site]:
        """The first few calls of a function, which get its result."""
        names = sorted(naming.names_of(frame))
        sites = (
            site
            for name in names
            for site in self._sites_named(name)
            if any(callee.form is frame.code for callee in closures(site.callee))
        )
        return list(islice(sites, MAX_CALLERS))

    def is_used(self, frame: Frame, receiver: Instance | None) -> bool:
        """A method that several objects share is used on `receiver` only if it is seen to be called on it."""
        functions = [outer for outer in frame.outward() if isinstance(outer.code, form.Function)]
        if self._is_orphan(frame.code.span.source.path):
            return False
        if not functions or getattr(functions[-1].code, "decorators", None):
            return True
        names, span = naming.names_of(functions[-1]), functions[-1].code.span
        is_default = span.source.text.endswith("default ", 0, span.start)
        if not names or is_default or not names.isdisjoint(_CALLED_BY_FRAMEWORKS):
            return True
        if receiver:
            return any(_identity(receiver) in self._receivers_of(name) for name in names)
        if self._is_never_taken(functions[-1]):
            return False
        is_plain = self._is_imported_by_name(functions[-1], names)
        return any(
            self._is_named_elsewhere(name, span, is_plain=is_plain)
            and not self._names_only_others(name, functions[-1].code)
            for name in names
        )

    def _is_never_taken(self, method: Frame) -> bool:
        """It is a member of a named object, and each use of that object takes another member."""
        outer = method.parent
        if not (outer and outer.parent is None and outer.definition and outer.definition.name != "default"):
            return False
        holder = parent_of(method.code, outer.code)
        whole = parent_of(holder, outer.code) if holder else None
        if not (isinstance(holder, form.Property) and isinstance(holder.key, form.Constant) and whole):
            return False
        project, name = self._texts.project, outer.definition.name
        if (
            not isinstance(parent_of(whole, outer.code), form.Variable)
            or "this" in whole.span.text
            or not whole.span.source.path.endswith(JAVASCRIPT_SUFFIXES)
            or files_ending(project, TEMPLATE_SUFFIXES).naming(name)
        ):
            return False
        taken = [
            member for path in self._texts.naming(name) for member in _members_taken(project, path, name)
        ]
        # The one mention that takes nothing is the declaration.
        return len(taken) > 1 and taken.count("") == 1 and holder.key.value not in taken

    def _names_only_others(self, name: str, function: form.Form) -> bool:
        """Of a method name that several objects have, each use is seen to be a call of another one."""
        project = self._texts.project
        if not function.span.source.path.endswith(JAVASCRIPT_SUFFIXES):
            return False
        paths = self._texts.naming(name)
        counts = [_declarations_and_uses(project, path, name) for path in paths]
        if (
            sum(declarations for declarations, _ in counts) < 2
            or sum(uses for _, uses in counts) > _MAX_USES
            or files_ending(project, TEMPLATE_SUFFIXES).naming(name)
        ):
            return False
        uses = {(path, end) for path in paths for end in _ends_of_uses(project, path, name)}
        callees = (
            site.form.callee.span for site in self._sites_named(name) if _calls_another(site, function)
        )
        return uses <= {(callee.source.path, callee.end) for callee in callees}

    def _is_imported_by_name(self, function: Frame, names: set[str]) -> bool:
        """It is a named export of a module that nothing takes whole, so `other.name` is something else."""
        source = function.code.span.source
        exported = (rf"export (?:const|(?:async )?function) {re.escape(name)}\b" for name in names)
        if not any(re.search(pattern, source.text) for pattern in exported):
            return False
        stem = naming.stem_of(source.path)
        whole = re.compile(_TAKEN_WHOLE + rf"""["'`][^"'`\n]*\b{re.escape(stem)}\b""")
        return not any(self._texts.matching(whole, self._texts.holding(stem)))

    def _is_named_elsewhere(self, name: str, function: Span, *, is_plain: bool) -> bool:
        project = self._texts.project
        reach = self._reach_of(function.source.path)
        home = function.source
        outside = (
            start for start in _uses(home.text, name, is_plain) if not function.start <= start < function.end
        )
        counts = (
            len(list(outside))
            if path == home.path
            else _few_uses(project, path, name, is_plain, _is_entry(path))
            for path in self._texts.naming(name)
            if path.startswith(reach) and not self._is_orphan(path)
        )
        # One place declares it, unless the name is a part of the function.
        own = int(name not in function.text.partition("(")[0])
        # The methods of a component are called from its template.
        return any(total > own for total in accumulate(counts)) or bool(
            files_ending(project, TEMPLATE_SUFFIXES).naming(name)
        )

    def _reach_of(self, path: str) -> str:
        """The start of the paths that can use a file: nothing outside uses a private, unlisted package."""
        project = self._texts.project
        package = project.service(Scope).package_of(path)
        manifests = project.files_named(("package.json",))
        with suppress(InputError):
            if (own := f"{package}/package.json") in manifests:
                manifest = load_document(project, own)
                name, private = manifest.find("name"), manifest.find("private")
                if name and private and files_holding(project, manifests, f'"{name.content}"') == [own]:
                    return f"{package}/"
        return ""

    def _is_orphan(self, path: str) -> bool:
        """It lies where no framework loads a file by itself, and only such files lead to it."""
        project, pending, seen = self._texts.project, [path], {path}
        while pending and len(seen) <= _MAX_ORPHANS:
            if not _IMPORTED_ONLY.search(current := pending.pop()):
                return False
            name = _PLATFORM_AND_SUFFIX.sub("", posixpath.basename(current))
            stem = naming.stem_of(current) if name == "index" else name
            holders = [one for one in self._texts.naming(stem) if not _only_imports(project, one, stem)]
            pending += set(holders) - seen
            seen.update(holders)
        return not pending

    def _receivers_of(self, name: str) -> set[object]:
        return {
            identity
            for site in self._sites_named(name)
            for method in closures(site.callee)
            if isinstance(method.receiver, Instance)
            for identity in (_identity(method.receiver), getattr(method.receiver.of, "form", None))
        }

    def _sites_named(self, name: str) -> list[Site]:
        if name not in self._named:
            self._named[name] = list(self._sites.named({name}, set()))
        return self._named[name]


@scan
def _only_imports(text: str, stem: str) -> bool:
    """It imports a file's default export, and does nothing with it."""
    found = re.search(_DEFAULT_IMPORT % re.escape(stem), text)
    return found is not None and not any(
        not (found.start() <= start < found.end() or naming.is_idle(text, start))
        for start in naming.offsets(text, found[1])
    )


def _uses(text: str, name: str, is_plain: bool) -> Iterator[int]:
    return (
        start
        for start in naming.offsets(text, name)
        if not naming.is_idle(text, start)
        and not _is_imported(text, start, name)
        and not (is_plain and _is_member(text, start, name))
    )


@scan
def _few_uses(text: str, name: str, is_plain: bool, is_entry: bool) -> int:
    """It counts up to two. To pass a name on is no use of it, except where a library offers it to others."""
    uses = (
        start for start in _uses(text, name, is_plain) if is_entry or not _is_passed_on(text, start, name)
    )
    return len(list(islice(uses, 2)))


def _is_entry(path: str) -> bool:
    return posixpath.basename(path).partition(".")[0] in ("index", "mod", "main", "public-api", "public_api")


def _is_passed_on(text: str, start: int, name: str) -> bool:
    """Under another name, its uses cannot be told."""
    found = _RE_EXPORT.match(text, max(text.rfind("export", 0, start), 0))
    return found is not None and start < found.end() and not text.startswith(" as ", start + len(name))


@scan
def _declarations_and_uses(text: str, name: str) -> tuple[int, int]:
    """Of a method."""
    declares = [_declares_method(text, start, name) for start in naming.offsets(text, name)]
    return declares.count(True), declares.count(False)


@scan
def _ends_of_uses(text: str, name: str) -> list[int]:
    starts = naming.offsets(text, name)
    return [start + len(name) for start in starts if not _declares_method(text, start, name)]


@scan
def _members_taken(text: str, name: str) -> list[str]:
    """What follows the dot after each mention of an object, or nothing where it is mentioned whole."""
    starts = (start for start in naming.offsets(text, name) if not _is_imported(text, start, name))
    return [found[1] if (found := _MEMBER.match(text, start + len(name))) else "" for start in starts]


def _declares_method(text: str, start: int, name: str) -> bool:
    line = text[text.rfind("\n", 0, start) + 1 : start]
    return bool(_MODIFIERS.fullmatch(line) and _METHOD_START.match(text, start + len(name)))


def _calls_another(site: Site, function: form.Form) -> bool:
    """A method of an object that is known only by its type may be overridden."""
    callees = alternatives(site.callee)
    return bool(callees) and all(
        isinstance(callee, Closure)
        and callee.form is not function
        and (callee.receiver.site if isinstance(callee.receiver, Instance) else True)
        for callee in callees
    )


def _is_member(text: str, start: int, name: str) -> bool:
    is_read = text.endswith(".", 0, start) and not text.endswith("...", 0, start)
    return is_read or (text.endswith("async ", 0, start) and _declares_method(text, start, name))


def _is_imported(text: str, start: int, name: str) -> bool:
    """To import a name is no use of it. Under another name, its uses cannot be told."""
    opening = text.rfind("import", 0, start)
    is_listed = opening >= 0 and _IMPORT_START.match(text, opening, start) is not None
    return is_listed and not text.startswith(" as ", start + len(name))


def _identity(instance: Instance) -> object:
    return instance.site.form if instance.site else getattr(instance.of, "form", None)
