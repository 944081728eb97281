"""Holds an OpenAPI document to the code of the server that it describes."""

import re
from collections.abc import Iterator, Sequence

from contractlint.core.findings import Finding
from contractlint.core.words import some_of
from contractlint.endpoints.breakages import PARTS, Part, part_of
from contractlint.endpoints.contents import shapes_at, unknowns_in
from contractlint.endpoints.links import name_of
from contractlint.endpoints.matching import RouteTree, identity, is_catch_all, is_rest, segments, starts_with
from contractlint.endpoints.mismatches import Mismatch, Mismatches, vanishes_as_text
from contractlint.endpoints.model import ANY_METHOD, INVOKE, Endpoint
from contractlint.endpoints.servers.openapi import read_document
from contractlint.endpoints.servers.path_rewrites import PathRewrites
from contractlint.endpoints.survey import Survey
from contractlint.endpoints.wording import MAX_LISTED_VALUES, and_others
from contractlint.languages.suffixes import GO_SUFFIX
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.descriptions import describe_refused
from contractlint.shapes.model import Array, String
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import format_path
from contractlint.shapes.scalars import spell

_NAMES = ("the document", "the code")
_IGNORED_BY_SWAG = re.compile(r'.*\bswaggerignore:"true"')


def spec_findings(survey: Survey, path: str, *, strict: bool) -> Iterator[Finding]:
    code = [
        one
        for one in survey.endpoints
        if not (one.from_document or one.method == INVOKE or is_catch_all(one))
    ]
    by_route: dict[object, list[Endpoint]] = {}
    for endpoint in code:
        by_route.setdefault((endpoint.method, identity(endpoint.path)), []).append(endpoint)
    document = read_document(survey.project, path)
    survey.gaps += document.gaps
    # A handler of a whole subtree picks the rest of the path apart itself.
    subtrees = (one.path.rpartition("/") for one in code)
    open_prefixes = [above for above, _, last in subtrees if is_rest(last)]
    open_prefixes += (gap.prefix for gap in survey.gaps if not gap.is_third_party)
    documented: set[Endpoint] = set()
    unread: dict[str, Finding] = {}
    causes: dict[object, list[tuple[Endpoint, Part, Mismatch, bool]]] = {}
    operations = list(document.fitted_to(endpoint.path for endpoint in code))
    routes = {identity(operation.path) for operation in operations}
    # A document may spell out each word that a parameter of one route takes.
    general = RouteTree([endpoint for endpoint in code if identity(endpoint.path) not in routes])
    rewrites = PathRewrites(survey.project, survey.server_files, code)
    for operation in operations:
        route = identity(operation.path)
        handlers = by_route.get((operation.method, route)) or by_route.get((ANY_METHOD, route), [])
        documented.update(handlers)
        if survey.is_ignored(operation.method, operation.path):
            continue
        if handlers:
            unread |= {finding.id: finding for finding in _unread(operation, path, strict)}
            for part, mismatch, by_code in _shared_differences(operation, handlers, strict):
                difference = mismatch.difference
                key = (difference.code, difference.path[-1:], frozenset(_places(mismatch)))
                causes.setdefault(key, []).append((operation, part, mismatch, by_code))
        elif wider := [one.endpoint for one in general.matches(operation.method, route) if not one.is_guess]:
            documented.update(wider)
        elif rewrites.leading_to_route(operation.method, route):
            continue
        elif not any(_covers(prefix, operation) for prefix in open_prefixes):
            yield _lacking(operation, f"{path} has {name_of(operation)}, which the code lacks", "error")
    for endpoint, *_ in by_route.values():
        if endpoint not in documented and not survey.is_ignored(endpoint.method, endpoint.path):
            yield _lacking(
                endpoint, f"{path} does not document {name_of(endpoint)}", "error" if strict else "warning"
            )
    yield from {finding.id: finding for finding in map(_drift, causes.values())}.values()
    yield from unread.values()


def has_operations(survey: Survey, path: str) -> bool:
    operations = read_document(survey.project, path).fitted_to(one.path for one in survey.endpoints)
    return any(not survey.is_ignored(one.method, one.path) for one in operations)


def _unread(operation: Endpoint, path: str, strict: bool) -> Iterator[Finding]:
    """What the document leaves unknown, as a `$ref` that leads nowhere does, would fit any code."""
    parts = filter(None, (part_of(operation.exchange, part) for part in PARTS))
    for unknown in (found for part in parts for found in unknowns_in(part.reads).values()):
        yield Finding(
            code=unknown.code,
            severity="error" if strict else "warning",
            message=f"{unknown.reason}, so this part of {path} is not compared with the code",
            locations=(unknown.span.locate(),),
            subject=("spec", unknown.reason),
            help="Mend the document, or list the route in `ignore`.",
        )


def _covers(prefix: str, operation: Endpoint) -> bool:
    return starts_with(segments(operation.path), segments(prefix))


def _lacking(endpoint: Endpoint, message: str, severity: str) -> Finding:
    return Finding(
        code="missing-endpoint",
        severity="error" if severity == "error" else "warning",
        message=message,
        locations=(endpoint.span.locate(name_of(endpoint)),),
        subject=("spec", endpoint.method, *identity(endpoint.path)),
        help="Bring the document and the code in line, or list the route in `ignore`.",
    )


def _shared_differences(
    operation: Endpoint, handlers: list[Endpoint], strict: bool
) -> list[tuple[Part, Mismatch, bool]]:
    """Where several servers have the route, as a real one and a demo do, the document may describe any."""
    first, *others = (list(_differences(operation, handler, strict)) for handler in handlers)
    faults = [{(part, mismatch.difference.path) for part, mismatch, _ in found} for found in others]
    return [found for found in first if all((found[0], found[1].difference.path) in its for its in faults)]


def _differences(
    operation: Endpoint, endpoint: Endpoint, strict: bool
) -> Iterator[tuple[Part, Mismatch, bool]]:
    """Each with whether the code is the side that has what the other lacks or refuses."""
    for part in PARTS:
        real = part_of(endpoint.exchange, part)
        if real and (stated := part_of(operation.exchange, part)):
            for by_code, (writer, reader) in enumerate(((stated, real), (real, stated))):
                found = _compare(writer, reader, part, bool(by_code))
                if part == "body" and operation.exchange.encoding == "form":
                    found = [one for one in found if endpoint.exchange.encoding == "form" and _is_of_key(one)]
                for mismatch in found:
                    if _counts(mismatch, part, bool(by_code), real) or (strict and mismatch.kind != "extra"):
                        yield part, mismatch, bool(by_code)


def _is_of_key(mismatch: Mismatch) -> bool:
    """All that a form holds is text, so only its keys are compared. Middleware may take the files."""
    if mismatch.kind != "lacking" or mismatch.read is None or len(mismatch.difference.path) > 1:
        return False
    values = normalize(mismatch.read.shape)
    texts = (
        text
        for one in (values, *(normalize(array.items) for array in values.shapes(Array)))
        for text in one.shapes(String)
    )
    return not any(text.format == "binary" for text in texts)


def _compare(writer: Declaration, reader: Declaration, part: Part, by_code: bool) -> list[Mismatch]:
    comparison = Mismatches(writer.notation, reader.notation, extras=False, defaults=part != "response")
    if part == "response":
        return comparison.between(writer.writes, reader.writes)
    found = comparison.between(writer.reads, reader.reads)
    if part == "query":
        return [
            mismatch
            for mismatch in found
            if not vanishes_as_text(mismatch, writer.reads, reader.reads, by_code=by_code)
        ]
    return found


def _counts(mismatch: Mismatch, part: Part, by_code: bool, code: Declaration) -> bool:
    if _is_excused_by_tag(mismatch, part, by_code):
        return False
    if mismatch.kind == "lacking":
        return not (mismatch.written and not by_code)  # A rename shows from both sides.
    if mismatch.kind == "absence":
        return part != "response" and not by_code  # The code requires what the document lets be absent.
    if mismatch.difference.code == "nullable-drift":
        return _is_harmful_null(mismatch, part, by_code, code)
    return mismatch.is_certain


def _is_excused_by_tag(mismatch: Mismatch, part: Part, by_code: bool) -> bool:
    """Go's validator does not see a response, and a field may be kept out of the document on purpose."""
    place = (
        mismatch.read.span if mismatch.kind == "lacking" and mismatch.read else mismatch.difference.read_at
    )
    if by_code or not place.source.path.endswith(GO_SUFFIX):
        return False
    if mismatch.kind == "lacking":
        return _IGNORED_BY_SWAG.match(place.source.text, place.start) is not None
    return part == "response" and place.text.startswith("oneof")


def _is_harmful_null(mismatch: Mismatch, part: Part, by_code: bool, code: Declaration) -> bool:
    """A client that keeps to the document is refused, or gets a null that it is not ready for."""
    if not by_code:
        return part == "body" and code.notation.kind != "type"
    # Go's slices and pointers to structs allow a null that is seldom sent.
    shapes = shapes_at(code.writes, mismatch.difference.path)
    return part == "response" and not any(normalize(shape).kinds & {"array", "object"} for shape in shapes)


def _places(mismatch: Mismatch) -> list[object]:
    if mismatch.kind == "lacking" and mismatch.read:
        return [mismatch.read.span]
    fields = [field.span for field in (mismatch.written, mismatch.read) if field]
    return [*fields] or [mismatch.difference.written_at, mismatch.difference.read_at]


def _drift(group: list[tuple[Endpoint, Part, Mismatch, bool]]) -> Finding:
    operation, part, mismatch, by_code = group[0]
    difference = mismatch.difference
    field = format_path(difference.path)
    claims = list(dict.fromkeys(_claim(mismatch, by_code) for _, _, mismatch, by_code in group))
    operations = {name_of(operation) for operation, *_ in group}
    where = f"the {part} of {name_of(operation)}{and_others(len(operations) - 1, 'operation')}"
    places = [difference.written_at.locate(_NAMES[by_code]), difference.read_at.locate(_NAMES[not by_code])]
    return Finding(
        code=difference.code,
        message=f"{f'`{field}` in ' if field else ''}{where}: {'; '.join(_joined_claims(group))}",
        locations=tuple(places[::-1] if by_code else places),
        subject=("spec", operation.method, *identity(operation.path), part, field),
        facts=tuple(sorted(claims)),
        field=field or None,
        witness=difference.witness(),
        help="Bring the document and the code in line.",
    )


def _joined_claims(group: list[tuple[Endpoint, Part, Mismatch, bool]]) -> list[str]:
    """The values that one side allows alone are listed in one claim."""
    alone: dict[bool, dict[str, None]] = {False: {}, True: {}}
    for _, _, mismatch, by_code in group:
        if mismatch.kind == "value":
            alone[by_code][describe_refused(mismatch.difference)] = None
    claims = (_claim(mismatch, by_code, [*alone[by_code]]) for _, _, mismatch, by_code in group)
    return list(dict.fromkeys(claims))


def _claim(mismatch: Mismatch, by_code: bool, values: Sequence[str] = ()) -> str:
    writer, reader = _NAMES[by_code], _NAMES[not by_code]
    written, read = mismatch.written, mismatch.read
    if mismatch.kind == "lacking":
        return f"{writer} calls it `{written.name}`" if written else f"{reader} has it, and {writer} does not"
    if mismatch.kind == "absence":
        return f"{reader} requires it, and {writer} does not"
    if mismatch.kind == "default" and written and written.default and read and read.default:
        defaults = dict(zip((writer, reader), (written.default.value, read.default.value), strict=True))
        return "the default is " + " and ".join(f"{spell(defaults[name])} in {name}" for name in _NAMES)
    allowed = some_of(values, MAX_LISTED_VALUES) or describe_refused(mismatch.difference)
    return f"{writer} allows {allowed}, and {reader} does not"
