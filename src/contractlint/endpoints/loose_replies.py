"""A renamed field of a reply that cannot be followed to its readers, as through a store or many props.

A variable shows what it holds by the keys that are read of it. Where those are the fields of one object of a
response but for one, and that object has a field of a like name which the client never spells, the field has
been renamed on one side.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import product
from typing import TypeAlias

from contractlint.core.source import Source, Span
from contractlint.endpoints.breakages import Breakage
from contractlint.endpoints.contents import field_names
from contractlint.endpoints.links import Link
from contractlint.endpoints.mismatches import Mismatch
from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.payloads import INFERRED, is_open
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.survey import Survey
from contractlint.languages.bundles import is_bundle
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES, TEMPLATE_SUFFIXES
from contractlint.project.search import Corpus
from contractlint.shapes.differences import Difference
from contractlint.shapes.model import Anything, Array, Field, Object, Shape
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import Items, Step, Values
from contractlint.shapes.renames import are_named_alike
from contractlint.shapes.rewriting import snake_case
from contractlint.shapes.verdicts import Marker

_Way: TypeAlias = tuple[tuple[Step, Shape], ...]
"""The steps to an object inside a reply, each with the shape that it is taken from."""
_READ = re.compile(r"(?<![\w$])([\w$]+)(?:\.value)?\??\.(?=([A-Za-z_][\w$]*)(?![\w$(]))")
_BINDING = re.compile(
    r"""(?:-for="\(?|\b(?:const|let|as) |\.(?:map|forEach)\(\(?)([\w$]+)|\{ ?([\w$]+) ?\}">"""
)
"""A loop of Vue, Alpine, Svelte or a script, a variable, or a slot that takes one value apart."""
_BLANK_OR_TYPE = r"""\s*(?:null|undefined|false|0|''|""|\[\]|\{\}|string|number|boolean)\s*[,;|}\n]"""
_GIVEN = (
    rf"""\.NAME\s*=(?![=>])|(?<![\w$.])NAME["']?:(?!{_BLANK_OR_TYPE})|[{{,]\s*NAME\s*[,}}]"""
    r"""|model[^=\s]*="[^"]*\.NAME\b"""
)
_HOLD_ANYTHING = frozenset({"this", "props", "state"})
_MIN_COMMON = 3
_MIN_COMPOUND = 2
_MAX_DEPTH = 4


class LooseReplies:
    def __init__(self, survey: Survey, links: Sequence[Link]) -> None:
        self._survey, self._project, self._links = survey, survey.project, links
        self._scope = survey.project.service(Scope)
        self._client = cache(self._files_of)
        self._reads_in = cache(_reads_by_variable)

    def differences(self, known: Sequence[Breakage]) -> Iterator[Breakage]:
        """Those of other fields than the `known` ones."""
        told = {one.mismatch.read.name for one in known if one.part == "response" and one.mismatch.read}
        seen: dict[str, set[Span]] = {}
        for link in sorted(filter(_is_of_script, self._links), key=lambda link: link.call.method != "GET"):
            endpoint = self._survey.answering(link, "response")[0]
            package = self._scope.package_of(link.call.span.source.path)
            for way, record in _untyped_records(link, endpoint, seen.setdefault(package, set())):
                for read, written in self._renamed(record, self._client(package), endpoint):
                    if read.name not in told:
                        told.add(read.name)
                        mismatch = _lacking(read, written, record, way)
                        yield Breakage(link, endpoint, "response", mismatch, False, read.span)

    def _files_of(self, package: str) -> Corpus:
        suffixes = (*JAVASCRIPT_SUFFIXES, *TEMPLATE_SUFFIXES)
        paths = (path for path in self._scope.files(["**"]) if path.endswith(suffixes))
        return Corpus(self._project, (path for path in paths if self._scope.package_of(path) == package))

    def _renamed(self, record: Object, client: Corpus, endpoint: Endpoint) -> Iterator[tuple[Field, Field]]:
        """Each field that is read, with the one that is sent in its place."""
        compound = [name for name in record.fields if _is_compound(name)]
        if record.extra or len(record.fields) <= _MIN_COMMON or len(compound) < _MIN_COMPOUND:
            return
        own = {record.span.source.path, endpoint.span.source.path}
        holders = {name: set(client.naming(name)) - own for name in compound}
        strangers = [record.fields[name] for name, paths in holders.items() if not paths]
        counts = Counter(path for paths in holders.values() for path in paths)
        for path in sorted(path for path, count in counts.items() if strangers and count >= _MIN_COMPOUND):
            for reads in self._reads_in(self._project.source(path)):
                read = _only_other(reads, record)
                alike = [field for field in strangers if read and are_named_alike(read, field)]
                if not alike and len(strangers) == 1 and len(reads) == len(record.fields) > _MIN_COMMON + 1:
                    alike = strangers  # Every other field is read.
                if read and len(alike) == 1 and not self._has_other_source(read.name, client):
                    yield read, alike[0]

    def _has_other_source(self, name: str, client: Corpus) -> bool:
        given = re.compile(_GIVEN.replace("NAME", re.escape(name)))
        texts = (self._project.source(path).text for path in client.naming(name))
        return name in self._sent_names or any(map(given.search, texts))

    @cached_property
    def _sent_names(self) -> set[str]:
        responses = {link.endpoint.exchange.response for link in self._links if link.endpoint}
        return {name for sent in responses if sent for name in field_names(sent.writes)}


def _is_of_script(link: Link) -> bool:
    return link.call.span.source.path.endswith(JAVASCRIPT_SUFFIXES)


def _untyped_records(link: Link, endpoint: Endpoint, seen: set[Span]) -> Iterator[tuple[_Way, Object]]:
    """The objects in a reply for which the client states no type, or only that of an envelope."""
    sent, expected = endpoint.exchange.response, link.call.exchange.response
    if sent is None and endpoint.exchange.payload:
        yield from _records_in(endpoint.exchange.payload.writes, (), seen)
    elif sent and (expected is None or expected.notation is INFERRED):
        yield from _records_in(sent.writes, (), seen)
    elif sent and expected:
        for way, part in _open_parts(sent.writes, expected.reads, ()):
            yield from _records_in(part, way, seen)


def _open_parts(sent: Shape, expected: Shape, way: _Way) -> Iterator[tuple[_Way, Shape]]:
    """What is sent where a type says `any`, as in `Envelope<any[]>`."""
    if is_open(expected):
        yield way, sent
        return
    stated = normalize(expected)
    for array, own in product(normalize(sent).shapes(Array), stated.shapes(Array)[:1]):
        yield from _open_parts(array.items, own.items, (*way, (Items(), array))) if len(way) < 2 else ()
    for record, envelope in product(normalize(sent).shapes(Object), () if way else stated.shapes(Object)[:1]):
        for name in filter(envelope.fields.__contains__, record.fields):
            yield from _open_parts(record.fields[name].shape, envelope.fields[name].shape, ((name, record),))


def _is_compound(name: str) -> bool:
    """Unrelated objects share `name` and `created_at`, and seldom `bytes_received`."""
    first, _, last = snake_case(name).strip("_").rpartition("_")
    return bool(first) and last not in ("id", "at")


def _records_in(shape: Shape, way: _Way, seen: set[Span]) -> Iterator[tuple[_Way, Object]]:
    """Each object once. An envelope is one place in the code for many contents, so it is always opened."""
    normal = normalize(shape)
    for array in normal.shapes(Array) if len(way) < _MAX_DEPTH else ():
        yield from _records_in(array.items, (*way, (Items(), array)), seen)
    for record in normal.shapes(Object):
        if record.span not in seen:
            seen.add(record.span)
            yield way, record
        elif sum(map(_is_compound, record.fields)) > _MIN_COMPOUND or len(way) > 1:
            continue
        inner: dict[Step, Shape] = {name: field.shape for name, field in record.fields.items()}
        inner.update({Values(): record.extra} if record.extra else {})
        for step, part in inner.items() if len(way) < _MAX_DEPTH else ():
            yield from _records_in(part, (*way, (step, record)), seen)


def _reads_by_variable(source: Source) -> list[dict[str, Span]]:
    """For each name in the whole file, and again for each loop or callback that binds it anew."""
    if is_bundle(source.text):
        return []
    bindings: dict[str, list[int]] = {}
    for binding in _BINDING.finditer(source.text):
        bindings.setdefault(binding[1] or binding[2], []).append(binding.start())
    found: dict[tuple[str, int | None], dict[str, Span]] = {}
    for read in _READ.finditer(source.text):
        if read[1] not in _HOLD_ANYTHING and read[2] not in ("value", "length"):
            for binder in (None, bisect_left(bindings.get(read[1], ()), read.start())):
                found.setdefault((read[1], binder), {}).setdefault(read[2], source.span(*read.span(2)))
    return list(found.values())


def _only_other(reads: dict[str, Span], record: Object) -> Field | None:
    """The one key that the record lacks, where all the others show that it is the record which is read."""
    common = reads.keys() & record.fields.keys()
    if len(common) < _MIN_COMMON or len(reads) != len(common) + 1:
        return None
    (name,) = reads.keys() - common
    is_telling = sum(map(_is_compound, common)) >= _MIN_COMPOUND
    return Field(name, reads[name], Anything(reads[name])) if is_telling else None


def _lacking(read: Field, written: Field, record: Object, way: _Way) -> Mismatch:
    absence = Difference(code="field-drift", written_at=record.span, read_at=read.span, probe=Marker.ABSENT)
    mismatch = Mismatch("lacking", absence, written, read)
    for step, owner in reversed((*way, (read.name, record))):
        mismatch = mismatch.under(step, owner, owner)
    return mismatch
