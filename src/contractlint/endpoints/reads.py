"""Whether a client ever reads, or itself sets, a field of one of its types.

Each mention of the name is traced, and one on a value of another type does not count. Replies also pass
through hooks, stores and templates that cannot be followed, so a mention on a value of no known type counts
if its file deals in this type or call, or if the client has nothing else of that name.
"""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Literal, TypeAlias

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once_on
from contractlint.core.source import Source, Span
from contractlint.endpoints.clients.naming import is_idle
from contractlint.endpoints.clients.parents import parent_of
from contractlint.endpoints.clients.reply_methods import OVER_ITEMS
from contractlint.endpoints.clients.tolerance import has_default, is_tolerant, uses_on_success
from contractlint.endpoints.contents import field_spans
from contractlint.endpoints.naming import caller_names, definition_at
from contractlint.endpoints.payloads import informative, is_open, shape_of
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import call_of
from contractlint.evaluate.origins.search import callee_name, frames_mentioning, paths_mentioning, words
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Element,
    Frame,
    Library,
    Origin,
    Result,
    Site,
    alternatives,
)
from contractlint.ir import form
from contractlint.languages.suffixes import COMPONENT_SUFFIXES, JAVASCRIPT_SUFFIXES, TEMPLATE_SUFFIXES
from contractlint.languages.table import code_language_of, open_module
from contractlint.project.checkout import Project
from contractlint.project.search import holds_name
from contractlint.shapes.model import Field, Object
from contractlint.shapes.normal import normalize

Owner: TypeAlias = Literal["same", "other", "unknown"]
_Read: TypeAlias = tuple[Span, Owner, Source]
"""With the file that the value comes from, which is another for a React context."""
_MAX_TRACED_FILES = 6
_MAX_SEARCHED = 12
_MAX_STEPS = 4
_ACCESS = r"""(?<=[\w$)\]?!]\.)NAME(?![\w$(])|(?<=[\[(]["'])NAME(?=["'])|(?<=[{,] )NAME(?=[\w\s,]*} =)"""
_KEY = r"""(?<=[:=]\s["'])NAME(?=["'])|(?<=\w=["'])NAME(?=["'])"""
"""The name as a setting, as in `column: "name"`, by which a table or a form reads the field."""
_DECLARATION = r"(?<![\w$])NAME\??:(?P<scalar> (?:\w+\.)?(?:string|number|boolean)\b)?"
_ASSIGNMENT = r"\.NAME\s*=(?![=>])"
_SETTING = _ASSIGNMENT + r"""|(?<![\w$.?])NAME["']?:\s|[{,]\s*NAME\s*(?:,|}\s*[),;])"""
_NEAR = 80
"""A pattern that may start at any character is tried only this far around each mention of its name."""


class FieldUses:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._scope = project.service(Scope)
        self._kin = cache(self._files_with_suffixes)
        self._reads: dict[tuple[Span, Span], Span | None] = {}

    def read_of(self, field: Field, call: Span, is_renamed: bool, is_deep: bool) -> Span | None:
        """A place that reads it. Beside a field that seems to replace it, less evidence is needed.

        That a file uses the call says nothing of a field that lies deep inside the reply.
        """
        key = (field.span, call)
        if key not in self._reads:
            self._reads[key] = self._find_read(field, call, is_renamed, is_deep)
        return self._reads[key]

    def need_of(self, field: Field, call: Span) -> Span | None:
        """A read of a value of the field's own type that does not get by without it.

        Where the type requires the field and allows null, a guard is there for the null.
        """
        is_nullable = not field.optional and "null" in normalize(field.shape).kinds
        clues = self._clues(field, call, is_deep=False)
        sources = self.mentioning(field, call.source.path)
        scripts = [one for one in sources if not one.path.endswith(TEMPLATE_SUFFIXES)]
        for source in sorted(scripts, key=lambda one: not self._has_clue(one, clues))[:_MAX_SEARCHED]:
            for node, frame in self._members(source.path, field):
                gets_by = (has_default if is_nullable else is_tolerant)(node, frame.code)
                if not gets_by and _owner(_as_item(frame.trace(node.target)), None, field, call) == "same":
                    return node.span
        return None

    def is_set(self, field: Field, caller: str) -> bool:
        """Whether the client has such a key anywhere else, as it does for a field that is only its own."""
        setting = _pattern(_SETTING, field)
        places = (
            source.span(found.start() + found[0].index(field.name))
            for source in self.mentioning(field, caller)
            for mention in re.finditer(re.escape(field.name), source.text)
            for found in setting.finditer(source.text, max(mention.start() - _NEAR, 0), mention.end() + _NEAR)
        )
        return any(_line(place) != _line(field.span) for place in places)

    def has_fallback(self, field: Field, path: str) -> bool:
        """Whether a file, or one near it, reads it as one of several choices, as in `body.name || "none"`."""
        paths = [one.path for one in self.mentioning(field, path) if not one.path.endswith(TEMPLATE_SUFFIXES)]
        reads = (read for near in paths[:_MAX_SEARCHED] for read in self._members(near, field))
        for node, frame in reads:
            is_choice = has_default(node, frame.code)
            if is_choice and _owner(frame.trace(node.target), None, field, node.span) == "same":
                return True
        return False

    def is_quoted(self, field: Field, caller: str) -> bool:
        quoted = _pattern("[\"']NAME[\"']", field)
        return any(quoted.search(source.text) for source in self.mentioning(field, caller))

    def paths_naming(self, field: Field, caller: str) -> set[str]:
        sources = self.mentioning(field, caller)
        return {source.path for source in sources if holds_name(source.text, field.name)}

    def is_only_on_server(self, field: Field, call: Span, endpoint: Span) -> bool:
        """The client never names it, as it would not a new name. One package may hold both ends."""
        return self.paths_naming(field, call.source.path) <= {field.span.source.path, endpoint.source.path}

    def is_named_by_callers(self, field: Field, call: Span) -> bool:
        """A file that uses the call's function sets such a key, and so may pass more than the type says."""
        names = caller_names(self._project, call)[-1:]
        others = (one for one in self.mentioning(field, call.source.path) if one is not call.source)
        setting = _pattern(r"(?<![\w$.?])NAME:\s|\.NAME\b", field)
        return any(self._has_clue(one, names) and setting.search(one.text) for one in others)

    def is_assigned(self, field: Field, caller: str) -> bool:
        assignment = _pattern(_ASSIGNMENT, field)
        return any(assignment.search(source.text) for source in self.mentioning(field, caller))

    def _files_with_suffixes(self, suffixes: tuple[str, ...]) -> list[str]:
        return [path for path in self._scope.files(["**"]) if path.endswith((*suffixes, *TEMPLATE_SUFFIXES))]

    def mentioning(self, field: Field, caller: str) -> list[Source]:
        """The files of the client, and those that may import its package; the nearest first."""
        language, home = code_language_of(caller), self._scope.package_of(caller)
        paths = paths_mentioning(self._project, self._kin(language.suffixes if language else ()), field.name)
        ordered = sorted(paths, key=lambda path: (path != caller, -len(posixpath.commonpath([caller, path]))))
        sources = map(self._project.source, ordered)
        return [
            one
            for one in sources
            if self._scope.package_of(one.path) == home or (home and _may_import(one, home))
        ]

    def _find_read(self, field: Field, call: Span, is_renamed: bool, is_deep: bool) -> Span | None:
        caller = call.source.path
        clues = self._clues(field, call, is_deep)
        sources = self.mentioning(field, caller)
        related = [one for one in sources if one.path == caller or self._has_clue(one, clues)]
        is_distinct = is_renamed or not self.is_set(field, caller)
        for count, source in enumerate(dict.fromkeys([*related, *sources])):
            is_telling = is_distinct or source in related
            for span, owner, home in self._reads_in(source, field, call, may_trace=count < _MAX_TRACED_FILES):
                if owner == "same":
                    return span
                namesakes = (self._has_namesake(one, field) for one in (source, home))
                if owner == "unknown" and is_telling and (is_renamed or not any(namesakes)):
                    return span
        keyed = (
            source.span(*found.span())
            for source in sources
            for found in _at_each_mention(_KEY, field, source)
        )
        return next(keyed, None) if is_distinct else None

    def _clues(self, field: Field, call: Span, is_deep: bool) -> list[str]:
        """The names by which a file shows that it deals in this type or call."""
        holder = definition_at(self._project, field.span)
        clues = [holder.name] if holder else []
        return clues if is_deep else [*clues, *caller_names(self._project, call)[-1:]]

    def _has_namesake(self, source: Source, field: Field) -> bool:
        """Whether the file declares a field of this name in a type of its own, which the read may mean."""
        for found in _at_each_mention(_DECLARATION, field, source):
            place = source.span(found.start())
            holder = definition_at(self._project, place)
            if _line(place) != _line(field.span) and (found["scalar"] or (holder and holder.kind == "type")):
                return True
        return False

    def _has_clue(self, source: Source, clues: list[str]) -> bool:
        """A template deals in what the script of the same name does."""
        texts = [source.text]
        if source.path.endswith(TEMPLATE_SUFFIXES):
            scripts = [posixpath.splitext(source.path)[0] + suffix for suffix in JAVASCRIPT_SUFFIXES]
            texts += (self._project.source(path).text for path in scripts if self._project.is_file(path))
        return any(holds_name(text, clue) for text in texts for clue in clues if clue)

    def _reads_in(self, source: Source, field: Field, call: Span, *, may_trace: bool) -> Iterator[_Read]:
        traced = []
        if may_trace and not source.path.endswith(TEMPLATE_SUFFIXES):
            traced = sorted(self._traced_reads(source.path, field, call), key=lambda read: read[1] != "same")
            yield from traced
        if not may_trace or source.path.endswith((*TEMPLATE_SUFFIXES, *COMPONENT_SUFFIXES)):
            lines = {_line(span) for span, *_ in traced}
            spans = (source.span(*found.span()) for found in _at_each_mention(_ACCESS, field, source))
            used = (
                span for span in spans if _line(span) not in lines and not is_idle(source.text, span.start)
            )
            yield from ((span, "unknown", source) for span in used)

    def _traced_reads(self, path: str, field: Field, call: Span) -> Iterator[_Read]:
        for node, frame in self._members(path, field):
            value = _as_item(frame.trace(node.target))
            root = _root_call(value)
            context = root and call_of(root.argument(0), "react.createContext")
            yield node.span, _owner(value, root, field, call), (context or node).span.source

    def _members(self, path: str, field: Field) -> Iterator[tuple[form.Member, Frame]]:
        tracer = self._project.service(Tracer)
        with suppress(InputError):
            for frame in frames_mentioning(tracer, open_module(self._project, path), words([field.name])):
                for node in flow_of(frame.code).reads:
                    is_named = isinstance(node.key, form.Constant) and node.key.value == field.name
                    if is_named and uses_on_success(node, frame.code):
                        yield node, frame


def _pattern(template: str, field: Field) -> re.Pattern[str]:
    return re.compile(template.replace("NAME", re.escape(field.name)))


def _at_each_mention(template: str, field: Field, source: Source) -> Iterator[re.Match[str]]:
    """For a pattern that starts at the name. To search with it would look behind every character."""
    starts = (found.start() for found in re.finditer(re.escape(field.name), source.text))
    return filter(None, map(partial(_pattern(template, field).match, source.text), starts))


def _line(span: Span) -> tuple[str, int]:
    return span.source.path, span.source.position(span.start)[0]


def _owner(value: Origin, root: Site | None, field: Field, call: Span) -> Owner:
    shape = shape_of(value)
    fields = [record.fields.get(field.name) for record in normalize(shape).shapes(Object)]
    if any(other and other.span == field.span for other in fields):
        return "same"
    if isinstance(value, Library):
        # The state of a component that is written with Vue's options may hold anything.
        return "unknown" if re.match(r"this\.\w", value.name) else "other"
    return "unknown" if is_open(shape) and not (root and _gives_other_reply(root, field, call)) else "other"


def _as_item(value: Origin) -> Origin:
    """The first parameter of the callback in `rows.find(row => …)` is an item of `rows`."""
    if isinstance(value, Argument) and value.position == 0 and (outer := value.frame.parent):
        match parent_of(value.frame.code, outer.code):
            case form.Call(callee=form.Member(target=rows)) as call if callee_name(call) in OVER_ITEMS:
                return Element(value.span, outer.trace(rows))
    return value


def _root_call(value: Origin) -> Site | None:
    """The call of a library whose result the value is, or is a part of."""
    for _ in range(_MAX_STEPS):
        match [option for option in alternatives(value) if not is_absent(option)]:
            case [Attribute(owner=value)] | [Element(collection=value)]:
                pass
            case [Result(site=site)]:
                return site
            case _:
                break
    return None


def _gives_other_reply(root: Site, field: Field, call: Span) -> bool:
    """It states a type that lacks the field, as `useSWR<T>` may, or decodes what is fetched beside it."""
    if stated := informative(root.type_arguments[0]) if root.type_arguments else None:
        return field.span not in field_spans(stated.reads)
    decoder = root.callee
    if callee_name(root.form) != "json" or not isinstance(decoder, Attribute):
        return False
    fetched = _root_call(decoder.owner)
    return bool(fetched and fetched.frame is root.frame and not root.frame.caller and fetched.span != call)


def _may_import(source: Source, package: str) -> bool:
    imports = rf"""from ["'][^"']*\b{re.escape(posixpath.basename(package))}\b"""
    return compute_once_on(source, imports, lambda: re.search(imports, source.text) is not None, bool)
