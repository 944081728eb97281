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
from contractlint.core.source import Source, Span
from contractlint.endpoints.contents import field_spans
from contractlint.endpoints.naming import caller_names, definition_at
from contractlint.endpoints.payloads import informative, is_open, shape_of
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.search import frames_mentioning, paths_mentioning, words
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Attribute, Element, Frame, Origin, Result, alternatives
from contractlint.ir import form
from contractlint.languages.suffixes import COMPONENT_SUFFIXES, JAVASCRIPT_SUFFIXES, TEMPLATE_SUFFIXES
from contractlint.languages.table import language_of, open_module
from contractlint.project.checkout import Project
from contractlint.shapes.model import Field, Object
from contractlint.shapes.normal import normalize

Owner: TypeAlias = Literal["same", "other", "unknown"]
_MAX_TRACED_FILES = 6
_MAX_STEPS = 4
_ACCESS = r"""(?<=[\w$)\]?!]\.)NAME(?![\w$(])|(?<=[\[(]["'])NAME(?=["'])|(?<=[{,] )NAME(?=[\w\s,]*} =)"""
_KEY = r"""(?<=[:=]\s["'])NAME(?=["'])|(?<=\w=["'])NAME(?=["'])"""
"""The name as a setting, as in `column: "name"`, by which a table or a form reads the field."""
_ASSIGNMENT = r"\.NAME\s*=(?![=>])"
_SETTING = _ASSIGNMENT + r"""|(?<![\w$.?])NAME["']?:\s|[{,]\s*NAME\s*(?:,|}\s*[),;])"""


class FieldUses:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._scope = project.service(Scope)
        self._kin = cache(self._files_with_suffixes)
        self._reads: dict[tuple[Span, str], Span | None] = {}

    def read_of(self, field: Field, call: Span, is_renamed: bool, is_deep: bool) -> Span | None:
        """A place that reads it. Beside a field that seems to replace it, less evidence is needed.

        That a file uses the call says nothing of a field that lies deep inside the reply.
        """
        key = (field.span, call.source.path)
        if key not in self._reads:
            self._reads[key] = self._find_read(field, call, is_renamed, is_deep)
        return self._reads[key]

    def is_set(self, field: Field, caller: str) -> bool:
        """Whether the client has such a key anywhere else, as it does for a field that is only its own."""
        setting = _pattern(_SETTING, field)
        places = (
            source.span(found.start() + found[0].index(field.name))
            for source in self._mentioning(field, caller)
            for found in setting.finditer(source.text)
        )
        return any(_line(place) != _line(field.span) for place in places)

    def is_quoted(self, field: Field, caller: str) -> bool:
        quoted = _pattern("[\"']NAME[\"']", field)
        return any(quoted.search(source.text) for source in self._mentioning(field, caller))

    def is_assigned(self, field: Field, caller: str) -> bool:
        assignment = _pattern(_ASSIGNMENT, field)
        return any(assignment.search(source.text) for source in self._mentioning(field, caller))

    def _files_with_suffixes(self, suffixes: tuple[str, ...]) -> list[str]:
        return [path for path in self._scope.files(["**"]) if path.endswith((*suffixes, *TEMPLATE_SUFFIXES))]

    def _mentioning(self, field: Field, caller: str) -> list[Source]:
        """The files of the client, and those that may import its package; the nearest first."""
        language, home = language_of(caller), self._scope.package_of(caller)
        paths = paths_mentioning(self._project, self._kin(language.suffixes if language else ()), field.name)
        ordered = sorted(paths, key=lambda path: (path != caller, -len(posixpath.commonpath([caller, path]))))
        imports = re.compile(rf"""from ["'][^"']*\b{re.escape(posixpath.basename(home))}\b""")
        sources = map(self._project.source, ordered)
        return [
            one
            for one in sources
            if self._scope.package_of(one.path) == home or (home and imports.search(one.text))
        ]

    def _find_read(self, field: Field, call: Span, is_renamed: bool, is_deep: bool) -> Span | None:
        caller = call.source.path
        holder = definition_at(self._project, field.span)
        clues = [holder.name] if holder else []
        clues += () if is_deep else caller_names(self._project, call)[-1:]
        sources = self._mentioning(field, caller)
        related = [one for one in sources if one.path == caller or self._has_clue(one, clues)]
        is_distinct = is_renamed or not self.is_set(field, caller)
        for count, source in enumerate(dict.fromkeys([*related, *sources])):
            is_telling = is_distinct or source in related
            for span, owner in self._reads_in(source, field, may_trace=count < _MAX_TRACED_FILES):
                if owner == "same" or (owner == "unknown" and is_telling):
                    return span
        keyed = (
            source.span(*found.span())
            for source in sources
            for found in _at_each_mention(_KEY, field, source)
        )
        return next(keyed, None) if is_distinct else None

    def _has_clue(self, source: Source, clues: list[str]) -> bool:
        """A template deals in what the script of the same name does."""
        texts = [source.text]
        if source.path.endswith(TEMPLATE_SUFFIXES):
            scripts = [posixpath.splitext(source.path)[0] + suffix for suffix in JAVASCRIPT_SUFFIXES]
            texts += (self._project.source(path).text for path in scripts if self._project.is_file(path))
        return bool(clues) and any(map(words(clues).search, texts))

    def _reads_in(self, source: Source, field: Field, *, may_trace: bool) -> Iterator[tuple[Span, Owner]]:
        traced = []
        if may_trace and not source.path.endswith(TEMPLATE_SUFFIXES):
            traced = sorted(self._traced_reads(source.path, field), key=lambda read: read[1] != "same")
            yield from traced
        if not may_trace or source.path.endswith((*TEMPLATE_SUFFIXES, *COMPONENT_SUFFIXES)):
            lines = {_line(span) for span, _ in traced}
            spans = (source.span(*found.span()) for found in _at_each_mention(_ACCESS, field, source))
            yield from ((span, "unknown") for span in spans if _line(span) not in lines)

    def _traced_reads(self, path: str, field: Field) -> Iterator[tuple[Span, Owner]]:
        tracer = self._project.service(Tracer)
        with suppress(InputError):
            for frame in frames_mentioning(tracer, open_module(self._project, path), words([field.name])):
                for node in flow_of(frame.code).reads:
                    if isinstance(node.key, form.Constant) and node.key.value == field.name:
                        yield node.span, _owner(frame, node, field)


def _pattern(template: str, field: Field) -> re.Pattern[str]:
    return re.compile(template.replace("NAME", re.escape(field.name)))


def _at_each_mention(template: str, field: Field, source: Source) -> Iterator[re.Match[str]]:
    """For a pattern that starts at the name. To search with it would look behind every character."""
    starts = (found.start() for found in re.finditer(re.escape(field.name), source.text))
    return filter(None, map(partial(_pattern(template, field).match, source.text), starts))


def _line(span: Span) -> tuple[str, int]:
    return span.source.path, span.source.position(span.start)[0]


def _owner(frame: Frame, node: form.Member, field: Field) -> Owner:
    shape = shape_of(frame.trace(node.target))
    fields = [record.fields.get(field.name) for record in normalize(shape).shapes(Object)]
    if any(other and other.span == field.span for other in fields):
        return "same"
    return (
        "unknown" if is_open(shape) and not _is_of_other_reply(frame.trace(node.target), field) else "other"
    )


def _is_of_other_reply(value: Origin, field: Field) -> bool:
    """It is a part of what a library's call gives, as `useSWR<T>` does, and the field is nowhere in `T`."""
    for _ in range(_MAX_STEPS):
        match [option for option in alternatives(value) if not is_absent(option)]:
            case [Attribute(owner=value)] | [Element(collection=value)]:
                pass
            case [Result(site=site)]:
                stated = informative(site.type_arguments[0]) if site.type_arguments else None
                return stated is not None and field.span not in field_spans(stated.reads)
            case _:
                break
    return False
