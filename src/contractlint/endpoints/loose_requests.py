"""What can still be told of a request whose values, or some of whose keys, are not known."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from contractlint.core.source import Source
from contractlint.endpoints.breakages import Breakage, Part, part_of
from contractlint.endpoints.clients.choices import Choices, choices_in
from contractlint.endpoints.clients.naming import stem_of
from contractlint.endpoints.contents import field_names, shapes_at
from contractlint.endpoints.links import Link
from contractlint.endpoints.matching import segments
from contractlint.endpoints.mismatches import Mismatch, is_transformed
from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.naming import caller_names
from contractlint.endpoints.payloads import INFERRED
from contractlint.endpoints.reads import FieldUses
from contractlint.endpoints.survey import Survey
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES
from contractlint.project.search import holds_name
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.differences import Difference
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Const, Field, Object, Shape, Unknown, union
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.verdicts import Marker

_NO_CHOICE = re.compile(r"(?i)[_-]*(?:all|any|none|null|default|auto|custom|inherit|unset)?[_-]*")
"""A form mostly sends nothing, or something else, for these."""
_HOOK = re.compile(r"use[A-Z-]")
_MANY = 3


class LooseRequests:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._uses = survey.project.service(FieldUses)
        self._choices_in = cache(choices_in)

    def differences(self, link: Link, endpoint: Endpoint, part: Part) -> Iterator[Breakage]:
        writer, reader = part_of(link.call.exchange, part), part_of(endpoint.exchange, part)
        records = normalize(reader.reads).shapes(Object) if reader else []
        if reader is None or len(records) != 1 or is_transformed(normalize(reader.reads)):
            return
        is_enforced = reader.notation.kind != "type"
        is_script = link.call.span.source.path.endswith(JAVASCRIPT_SUFFIXES)
        if not is_script or not (is_enforced or reader.notation is INFERRED):
            return
        for field in records[0].fields.values():
            for mismatch, is_offered in self._refused(link, part, writer, field, records[0]):
                sent = writer.writes if writer else Object(link.call.span)
                inner = mismatch.under(field.name, sent, records[0])
                yield Breakage(link, endpoint, part, inner, is_enforced, is_offered=is_offered)
        if writer and part == "body":
            for mismatch in self._never_named(link, writer, records[0]):
                yield Breakage(link, endpoint, part, mismatch, is_enforced)

    def _refused(
        self, link: Link, part: Part, writer: Declaration | None, field: Field, request: Object
    ) -> list[tuple[Mismatch, bool]]:
        """The words that may reach a key which takes only some, where the call does not list them.

        Each comes with whether it is a choice that a page offers.
        """
        stated = shapes_at(writer.writes, [field.name]) if writer else []
        if writer and not any(normalize(shape).open for shape in stated):
            return []
        taken = _words(field.shape)
        if len(taken) < 2 or normalize(field.shape).open or is_transformed(normalize(field.shape)):
            return []
        passed = link.call.exchange.read_passed()
        whole = passed.body if part == "body" else passed.query
        shapes = [*stated, *(shapes_at(whole, [field.name]) if whole else ())]
        shapes += [passed.in_url[field.name]] if part == "query" and field.name in passed.in_url else []
        given = [const for shape in shapes for const in normalize(shape).shapes(Const)]
        if refused := _refused_among(given, field):
            return [(_mismatch(word, union(word.span, *shapes), field), False) for word in refused]
        # A query may be anything where it is not known, so there the call must have the key.
        is_sent = part == "body" or (writer and field.name in field_names(writer.writes, depth=1))
        offered = (
            self._offered(link, field, request) if is_sent and field.name not in passed.left_out else None
        )
        if offered is None:
            return []
        refused = _refused_among(offered.words, field)
        return [(_mismatch(word, union(word.span, *offered.words), field), True) for word in refused]

    def _offered(self, link: Link, field: Field, request: Object) -> Choices | None:
        """The choices that are named for the key and are plainly its values, but for one, or that fill it."""
        taken = _words(field.shape)
        quoted = re.compile(f"[\"'](?:{'|'.join(map(re.escape, taken))})[\"']")
        subject = re.split(r"_|(?<=[a-z])(?=[A-Z])", field.name)[-1].lower()
        found = [
            (choices, common)
            for source in self._uses.mentioning(field, link.call.span.source.path)
            if quoted.search(source.text)
            for choices in self._choices_in(source)
            if subject in choices.purpose.lower() or choices.state.endswith(f".{field.name}")
            if (common := len(taken & _values(choices)))
            if common >= _MANY or self._leads_to(source, link)
        ]
        if not found:
            return None
        # Of several sets, the one that is most like the endpoint's is taken to feed it.
        best, common = max(found, key=lambda one: (one[1], -len(_refused_among(one[0].words, field))))
        is_named = len(taken) == 2 and folded(field.name) in folded(best.purpose)
        is_close = (common > 1 or is_named) and len(taken) - common <= max(1, common // 2)
        is_close &= len({word.value for word in _refused_among(best.words, field)}) == 1
        if not (is_close or self._fills(best, field, link, request)):
            return None
        words = {value for value in _values(best) if not _NO_CHOICE.fullmatch(value)}
        return None if any(words <= other for other in self._listed_elsewhere(field.name)) else best

    def _fills(self, choices: Choices, field: Field, link: Link, request: Object) -> bool:
        """Their control fills this key of a form that makes the call, and that has its other keys too."""
        source = choices.words[0].span.source
        form, _, key = choices.state.partition(".")
        if key != field.name or link.call.method == "GET" or not self._leads_to(source, link):
            return False
        rivals = (one for one in self._choices_in(source) if one.state.endswith(f".{key}"))
        filled = sum(holds_name(source.text, f"{form}.{name}") for name in request.fields)
        return filled >= _MANY and all(_values(choices) <= _values(one) for one in rivals)

    def _leads_to(self, source: Source, link: Link) -> bool:
        """It makes the call, or names the function or the module that does."""
        call = link.call.span
        if source.path == call.source.path:
            return True
        names, module = caller_names(self._survey.project, call)[-1:], stem_of(call.source.path)
        # Most pages import the module of the whole API, and only some the module of one hook.
        names += [module] if not names or _HOOK.match(module) else []
        return any(holds_name(source.text, name) for name in names)

    def _listed_elsewhere(self, name: str) -> Iterator[set[str]]:
        """What the other requests take under this key. A page may offer its choices for one of them."""
        return (_words(record.fields[name].shape) for record in self._requests if name in record.fields)

    @cached_property
    def _requests(self) -> list[Object]:
        exchanges = {link.endpoint.exchange for link in self._survey.links if link.endpoint}
        parts = filter(None, (part for one in exchanges for part in (one.query, one.body)))
        return [record for part in parts for record in normalize(part.reads).shapes(Object)]

    def _never_named(self, link: Link, writer: Declaration, reader: Object) -> Iterator[Mismatch]:
        """A form's state may have more keys than it starts with, but not one that the client never spells.

        An update may send back what it fetched, so this holds only for what is new.
        """
        records = normalize(writer.writes).shapes(Object)
        if link.call.method != "POST" or len(records) != 1 or records[0].extra is None:
            return
        record = records[0]
        unfilled = [
            field
            for name, field in reader.fields.items()
            if not (field.optional or name in record.fields or normalize(field.shape).shapes(Unknown))
        ]
        if len(unfilled) != 1 or len(record.fields.keys() & reader.fields.keys()) < _MANY:
            return
        (field,) = unfilled
        # A client may spell its keys in another case, and convert them on the way.
        spellings = (field, Field(_camel_case(field.name), field.span, field.shape))
        if not any(self._uses.paths_naming(one, link.call.span.source.path) for one in spellings):
            absence = Difference(
                code="field-drift", written_at=record.span, read_at=field.span, probe=Marker.ABSENT
            )
            yield Mismatch("lacking", absence, None, field).under(field.name, record, reader)


def refused_segments(link: Link) -> Iterator[Breakage]:
    """The words that a call spells where the endpoint has a parameter which takes only some."""
    endpoint, call = link.endpoint, link.call.span
    assert endpoint
    for given, wanted in zip(reversed(link.path), reversed(segments(endpoint.path)), strict=False):
        is_word = wanted.startswith("{") and "{" not in given
        field = endpoint.exchange.segments.get(wanted[1:-1]) if is_word else None
        if field is None or normalize(field.shape).open or is_transformed(normalize(field.shape)):
            continue
        if _words(field.shape) and not given.isdigit() and judge(field.shape, given).refused:
            word = Const(call, given)
            mismatch = _mismatch(word, word, field).under(field.name, Object(call), Object(field.span))
            yield Breakage(link, endpoint, "query", mismatch, True, is_in_path=True)


def _camel_case(name: str) -> str:
    return re.sub(r"_(\w)", lambda letter: letter[1].upper(), name)


def _words(shape: Shape) -> set[str]:
    values = (const.value for const in normalize(shape).shapes(Const))
    return {value for value in values if value and isinstance(value, str)}


def _values(choices: Choices) -> set[str]:
    return {str(word.value) for word in choices.words}


def _refused_among(given: list[Const], field: Field) -> list[Const]:
    return [
        const
        for const in given
        if isinstance(const.value, str) and not _NO_CHOICE.fullmatch(const.value)
        if judge(field.shape, const.value).refused
    ]


def _mismatch(word: Const, sent: Shape, field: Field) -> Mismatch:
    difference = Difference(
        code="value-drift",
        written_at=word.span,
        read_at=normalize(field.shape).span,
        probe=word.value,
        shape=sent,
    )
    return Mismatch("value", difference, Field(field.name, word.span, sent), field)
