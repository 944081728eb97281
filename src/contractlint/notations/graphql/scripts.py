"""A custom scalar that a JavaScript server takes from graphql-scalars, or makes with `GraphQLScalarType`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import closures, is_from, only, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import (
    call_sites,
    callee_name,
    frames_mentioning,
    modules_mentioning,
    words,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Argument, Closure, Origin, Record, Result, Text, alternatives
from contractlint.ir import form
from contractlint.notations.scalar_types import Maker, decimal, implied, not_evaluated
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding
from contractlint.shapes.model import Anything, Boolean, Number, Shape, String, Union, union

_LIBRARIES = ("graphql-scalars", "graphql-iso-date")
_CHECKED_TEXTS = """
    AccountNumber CountryCode Cuid Currency DID Duration GUID HSL HSLA HexColorCode Hexadecimal IBAN IP IPv4
    IPv6 ISBN ISO8601Duration JWT LocalEndTime Locale MAC NonEmptyString ObjectID PhoneNumber PostalCode RGB
    RGBA RoutingNumber SemVer TimeZone UtcOffset
    """.split()  # noqa: SIM905
_CHECKED: dict[str, Maker] = {
    **dict.fromkeys(_CHECKED_TEXTS, String),
    **{
        f"{sign}{kind}": partial(Number, integer=kind == "Int")
        for sign in ("Positive", "Negative", "NonPositive", "NonNegative", "Unsigned")
        for kind in ("Int", "Float")
    },
    "Port": partial(Number, integer=True),
}
"""Each refuses some values of its type."""
_OF_THE_LIBRARY: dict[str, Maker] = {
    **_CHECKED,
    "Date": implied("date"),
    "Timestamp": lambda span: Number(span, integer=True),
    # It writes a string where a number would lose digits.
    **dict.fromkeys(("BigInt", "Long"), lambda span: Union(span, (Number(span, integer=True), String(span)))),
}
_TYPES: dict[str, Maker] = {"string": String, "number": Number, "boolean": Boolean}
_MAKER = "GraphQLScalarType"
_RESULTS: dict[str, Maker] = {"toISOString": implied("date-time"), "toString": String, "getTime": Number}


def scripted_scalar(
    project: Project, paths: Sequence[str], name: str, at: Span, *, is_input: bool
) -> Shape | None:
    """None unless the checkout has it in one way only."""
    tracer = project.service(Tracer)
    makers = set(_imported(tracer, paths, name))
    for options in _made(tracer, paths, name):
        method = closures(tracer.entry(options, "parseValue" if is_input else "serialize"))
        results = [value for function in method for value in alternatives(returned(enter(function)))]
        results = [value for value in results if not is_absent(value)]
        found = {_parsed(value) if is_input else _written(value) for value in results}
        if None in found and not is_input and (stated := _stated_result(method[0])):
            found = {stated}
        # What is written as it is must be what the parser takes.
        is_tested = is_input or all(isinstance(value, Argument) for value in results)
        if None in found and is_tested and (tested := _tested(tracer, options, at)):
            what = "refuses" if is_input else "is given to write"
            return not_evaluated(at, tested, f"what else the scalar `{name}` {what}")
        # Without a parser, any variable is taken as it is.
        is_open = is_input and tracer.entry(options, "parseValue") is None and not contents_of(options).others
        makers |= found or {Anything if is_open else None}
    make = makers.pop() if len(makers) == 1 else None
    if make and is_input and make is _CHECKED.get(name):
        return not_evaluated(at, make(at), f"what else the scalar `{name}` refuses")
    return make(at) if make else None


def _imported(tracer: Tracer, paths: Sequence[str], name: str) -> Iterator[Maker | None]:
    exported = re.compile(rf"\b(?:{name}Resolver|GraphQL{name})\b")
    for module in modules_mentioning(tracer, paths, *_LIBRARIES) if name in _OF_THE_LIBRARY else ():
        for found in exported.finditer(module.source.text):
            span = module.source.span(*found.span())
            target = tracer.target_of(form.Name(span, found[0]))
            origin = tracer.origin_of(target, span) if target else None
            if is_from(origin, *(f"{library}.{found[0]}" for library in _LIBRARIES)):
                yield _OF_THE_LIBRARY[name]


def _made(tracer: Tracer, paths: Sequence[str], name: str) -> Iterator[Record]:
    """The options of each scalar of this name."""
    for module in modules_mentioning(tracer, files_holding(tracer.project, paths, _MAKER), name):
        for frame in frames_mentioning(tracer, module, words([_MAKER])):
            for site in call_sites(frame, lambda call: callee_name(call) == _MAKER):
                options = only(site.argument(0)) if is_from(site.callee, f"graphql.{_MAKER}") else None
                if isinstance(options, Record) and string(tracer.entry(options, "name")) == name:
                    yield options


def _tested(tracer: Tracer, options: Record, at: Span) -> Shape | None:
    """The types for which the parser tests, where it throws for any other."""
    for parser in closures(tracer.entry(options, "parseValue")):
        given, body = parser.form.parameters[:1], parser.form.body
        match [step for step in getattr(body, "steps", ()) if not isinstance(step, form.Assign)]:
            case [form.If(test=test, then=then), *_] if _throws(then):
                types = _types_in(test, given, "!=")
            case [*tests, last] if _throws(last) and all(isinstance(step, form.If) for step in tests):
                types = [name for step in tests for name in _types_in(step.test, given, "==") or [""]]
            case _:
                types = []
        if types and all(name in _TYPES for name in types):
            return union(at, *(_TYPES[name](at) for name in types))
    return None


def _throws(step: form.Form | None) -> bool:
    while isinstance(step, form.Block) and step.steps:
        step = step.steps[-1]
    return isinstance(step, form.Leave) and step.label == "throw"


def _types_in(test: form.Form, given: Sequence[form.Parameter], operator: str) -> list[str]:
    """Of a test that starts with `typeof value`, and whose rest can only refuse more."""
    rest = r"\|\|" if operator == "!=" else "&&"
    pattern = rf"""\(?typeof (\w+) {operator}=? ["'](\w+)["']\s*(?:\)?$|{rest})"""
    found = re.match(pattern, test.span.text)
    return [found[2]] if found and [found[1]] == [parameter.name for parameter in given] else []


def _stated_result(method: Closure) -> Maker | None:
    stated = method.form.result.span.text if method.form.result else ""
    names = {name.strip() for name in stated.removeprefix(":").split("|")} - {"null", "undefined"}
    return _TYPES.get(names.pop()) if len(names) == 1 else None


def _written(value: Origin) -> Maker | None:
    if isinstance(value, Result) and is_from(value.site.callee, "String", "Number"):
        return String if is_from(value.site.callee, "String") else Number
    if isinstance(value, Result):
        return _RESULTS.get(callee_name(value.site.form))
    return String if isinstance(value, Text) else None


def _parsed(value: Origin) -> Maker | None:
    """`new Date(value)` takes a text or a number."""
    if not isinstance(value, Result) or not is_from(value.site.callee, "Date"):
        return None
    return decimal if isinstance(only(value.site.argument(0)), Argument) else None
