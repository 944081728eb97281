"""The URLs that the markup of Vue and Svelte gives to a component as a prop."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Source, Span
from contractlint.endpoints.clients.naming import stem_of
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.clients.spelling import ways_of
from contractlint.endpoints.clients.states import WITH_MARKUP, component_imported_as
from contractlint.endpoints.clients.texts import Texts
from contractlint.endpoints.clients.urls import targets_of
from contractlint.evaluate.origins.queries import is_from, only
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Attribute, Library, Literal, Origin, Text, Unknown, one_of
from contractlint.ir import form
from contractlint.languages.table import open_module
from contractlint.languages.typescript.single_file import markup_of

_PROPS = ("defineProps()", "vue.defineProps()", "withDefaults()", "$props()")
_TAG = re.compile(r"""<([A-Za-z][\w-]*+)((?:[^>"'{]++|"[^"]*+"|'[^']*+'|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+)>""")
_ATTRIBUTE = re.compile(r"""(?<!\S)(:?)([\w-]+)=(?:"([^"]*+)"|\{((?:[^{}]++|\{[^{}]*+\})*+)\})""")
_QUOTED = re.compile(r"""\s*(['"`])([^'"`]*)\1\s*""")


def with_each_prop(request: Request, texts: Texts) -> Iterator[tuple[Request, Span]]:
    """The request with the URL that each user of its component gives it, and the place where that is done."""
    for hole in (hole for target in targets_of(request) for hole in target.wanted):
        if name := _prop_name(hole):
            for value in _values_given(hole.span.source.path, name, texts):
                yield replace(request, url=_filled(request.url, hole, value)), value.span
            return


def _prop_name(hole: Origin) -> str | None:
    source = hole.span.source
    if not source.path.endswith(WITH_MARKUP):
        return None
    match value := only(hole):
        case Attribute(owner=owner, name=name) if is_from(owner, *_PROPS):
            return name
        case Library(name=name) if name.startswith("this."):
            return name.removeprefix("this.")
        case Unknown():
            declared = re.search(r"export let ([\w$]+)[^\n;]*$", source.text[: value.span.end])
            return declared[1] if declared else None
    return None


def _values_given(component: str, name: str, texts: Texts) -> Iterator[Origin]:
    project = texts.project
    for path in (path for path in texts.holding(stem_of(component)) if path.endswith(WITH_MARKUP)):
        with suppress(InputError):
            source = open_module(project, path).source
            for tag in _TAG.finditer(markup_of(source)):
                for attribute in _ATTRIBUTE.finditer(tag.string, *tag.span(2)):
                    if attribute[2].replace("-", "").lower() == name.lower():
                        child = component_imported_as(tag[1], source, project)
                        if child and child.path == component:
                            yield _value(attribute, source, project.service(Tracer))


def _value(attribute: re.Match[str], source: Source, tracer: Tracer) -> Origin:
    """A text, a template, or the name of something in the script."""
    span = source.span(*attribute.span())
    code = attribute[4] or (attribute[3] if attribute[1] else None)
    if code and code.isidentifier() and (target := tracer.target_of(form.Name(span, code))):
        return Text(span, (tracer.origin_of(target, span),))
    quoted = _QUOTED.fullmatch(code) if code else None
    if code and not quoted:
        return Unknown(span, "this markup is not followed")
    first, *others = re.split(r"\$?\{[^}]*\}", quoted[2] if quoted else attribute[3] or "")
    rest = (part for text in others for part in (Unknown(span, "this is a value"), Literal(span, text)))
    return Text(span, (Literal(span, first), *rest))


def _filled(url: Origin, hole: Origin, value: Origin) -> Origin:
    def piece(part: str | Origin) -> Origin:
        return Literal(url.span, part) if isinstance(part, str) else value if part is hole else part

    return one_of(url.span, (Text(url.span, tuple(map(piece, way))) for way in ways_of(url)))
