"""The checks and wrappers that the libraries have in common, each as a function of a schema and a call."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.evaluate import values as v
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.common import formats
from contractlint.notations.builders.conversions import problem
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.notations.builders.meaning.narrowing import Test, Undecided, rule
from contractlint.notations.builders.messages import says_of
from contractlint.notations.builders.natives import Action, Call, Function, Method
from contractlint.shapes import model as m
from contractlint.shapes.verdicts import Probe

MAX_SAFE_INTEGER = 2**53 - 1
_WORDING = ("message", "error", "errorMap", "description", "abort", "path", "params", "fatal")
"""The options of a check that change only what it reports."""


def leaf(make: Callable[[Span], m.Shape], *, takes_undefined: bool = False) -> Function:
    return lambda call: spoken(call.leaf(make, takes_undefined=takes_undefined), call, 0)


def foreign(name: str) -> Function:
    return leaf(partial(foreign_shape, name))


def foreign_shape(name: str, span: Span) -> m.Shape:
    return formats.date_shape(span) if name == "Date" else m.Foreign(span, name)


def instance(call: Call) -> s.Schema:
    return call.leaf(partial(foreign_shape, getattr(call.value(0), "name", "") or call.value(0).span.text))


null = leaf(lambda span: m.Const(span, None))
never = leaf(lambda span: m.Union(span, ()))
undefined = leaf(lambda span: m.Union(span, ()), takes_undefined=True)
anything = leaf(m.Anything, takes_undefined=True)


def spoken(schema: s.S, call: Call, index: int) -> s.S:
    """With the error text and description of the argument at `index`."""
    if not call.dialect.notation.has_messages or call.given(index) is None:
        return schema
    doc = v.string_of(call.option(index, "description")) or schema.doc
    return replace(schema, says=says_of(call.given(index), of_schema=call.dialect), doc=doc)


def same(schema: s.Schema, _: Call) -> s.Schema:
    return schema


def described(schema: s.Schema, call: Call) -> s.Schema:
    return replace(schema, doc=text_of(call.given(0)) or schema.doc)


def annotated(schema: s.Schema, call: Call) -> s.Schema:
    """From `description` in any object among the arguments."""
    stated = (call.option(index, "description") for index in range(len(call.arguments)))
    return replace(schema, doc=next(filter(None, map(text_of, stated)), schema.doc))


def text_of(value: v.Value | None) -> str | None:
    return value.text if isinstance(value, v.Text) else v.string_of(value)


def require_known_options(call: Call, known: Collection[str] = ()) -> None:
    """Raises `Unreadable` for an option that could change what a check accepts."""
    for given in call.arguments if call.dialect.has(Behaviour.CHECKS_TAKE_OPTIONS) else ():
        for name, entry in given.entries.items() if isinstance(given, v.Record) else ():
            if name not in _WORDING and name not in known:
                raise Unreadable(f"the option `{name}` is not evaluated", entry.key.span)


def check(make: Callable[[s.Schema, Call], list[s.Check]], options: Collection[str] = ()) -> Method:
    """A check with an argument or an option that is not known leaves the rest of the schema readable."""

    def apply(schema: s.Schema, call: Call) -> s.Schema:
        try:
            require_known_options(call, options)
            return s.checked(schema, *make(schema, call))
        except InputError as error:
            if isinstance(schema, s.Leaf) and isinstance(schema.shape, m.Foreign) and not schema.shape.wire:
                return schema
            return s.checked(schema, rule(Undecided(error.span or call.at, error.message)))

    return apply


def limit(call: Call, kind: Any, value: Any, message_at: int) -> s.Limit:
    return s.Limit(span=call.at, says=says_of(call.given(message_at)), kind=kind, value=value)


def bound(*kinds: str, at: float | None = None) -> Method:
    """The bound is the first argument, unless `at` fixes it."""

    def make(schema: s.Schema, call: Call) -> list[s.Check]:
        value = call.number(0) if at is None else at
        if math.isinf(value):
            return []
        limits = [limit(call, kind, value, 1 if at is None else 0) for kind in kinds]
        is_text = isinstance(schema, s.Leaf) and isinstance(schema.shape, m.String)
        if is_text and "max" in kinds and call.dialect.has(Behaviour.COUNTS_UTF16_UNITS):
            too_long = Test(call.at, partial(_has_too_many_units, call.dialect, value), facet="limit")
            return [*limits, rule(too_long, limits[0].says)]
        return [*limits]

    return check(make)


def _has_too_many_units(dialect: Dialect, most: float, probe: Probe) -> bool:
    """JavaScript counts an emoji as two."""
    units = len(probe.encode("utf-16-le", "surrogatepass")) // 2 if isinstance(probe, str) else 0
    return units > most and not dialect.has(Behaviour.COUNTS_CODE_POINTS)


def is_unsafe(probe: Probe) -> bool:
    return isinstance(probe, int | float) and abs(probe) > MAX_SAFE_INTEGER


def integer(is_safe: Callable[[Dialect], bool]) -> Method:
    """The safe range is a rule and not a bound, since nobody means it as one."""

    def make(_: s.Schema, call: Call) -> list[s.Check]:
        def refuses(probe: Probe) -> bool:
            return is_unsafe(probe) and is_safe(call.dialect)

        whole = limit(call, "integer", None, 0)
        return [whole, rule(Test(call.at, refuses, facet="limit"), whole.says)]

    return check(make)


def _regex(_: s.Schema, call: Call) -> list[s.Check]:
    pattern = call.value(0)
    if not isinstance(pattern, v.Pattern):
        raise problem(pattern, "a regular expression")
    return [limit(call, "pattern", pattern.inline, 1)]


regex = check(_regex)


def containing(template: str) -> Method:
    """`{}` in the pattern stands for the first argument."""
    return check(lambda _, call: [limit(call, "pattern", template.format(re.escape(call.text(0))), 1)])


def matching(pattern: str) -> Method:
    return check(lambda _, call: [limit(call, "pattern", pattern, 0)])


def named_only(name: str) -> Method:
    """A format that can be compared by its name, but to which no string can be held."""
    return lambda schema, call: unchecked(s.checked(schema, limit(call, "format", name, 0)), call)


def fitting(name: str, fits: Callable[[str], object]) -> Method:
    return formatted(name, lambda _, text: not fits(text))


def formatted(
    name: str, refuses: Callable[[Call, str], bool] | None = None, options: Collection[str] = ()
) -> Method:
    """`refuses` is where the library is stricter than the format, and `options` are those that it heeds."""

    def make(_: s.Schema, call: Call) -> list[s.Check]:
        form = limit(call, "format", name, 0)
        if refuses is None:
            return [form]
        test = Test(call.at, lambda probe: isinstance(probe, str) and refuses(call, probe), facet="pattern")
        return [form, rule(test, form.says)]

    return check(make, options)


def rewriting(change: Callable[[str], str]) -> Method:
    return lambda schema, call: s.checked(schema, s.Rewrite(span=call.at, change=change))


def claimed(call: Call, *, takes_undefined: bool = False) -> s.Leaf:
    """Takes anything, and has the type of the call's type argument."""
    from contractlint.notations.builders.common.stated_types import type_argument

    leaf = call.leaf(m.Anything, takes_undefined=takes_undefined)
    is_generic = call.at.source.text.startswith("<", call.at.end)
    return replace(leaf, stated=type_argument(call.library.project, call.at)) if is_generic else leaf


def converting(result: Callable[[Span], m.Shape], change: Callable[[Probe], Probe] | None = None) -> Method:
    return lambda schema, call: s.wrap(
        s.Transformed, schema, span=call.at, result=result(call.at), change=change
    )


def _normalize(schema: s.Schema, call: Call) -> s.Schema:
    form: Any = call.text(0) if call.given(0) else "NFC"
    if form not in ("NFC", "NFD", "NFKC", "NFKD"):
        raise problem(call.value(0), "a normal form")
    return s.checked(schema, s.Rewrite(span=call.at, change=partial(unicodedata.normalize, form)))


def unchecked(schema: s.Schema, call: Call) -> s.Schema:
    """For a check of the library that is known, but cannot be evaluated."""
    return s.checked(schema, rule(Undecided(call.at, f"{excerpt(call.at)} cannot be evaluated")))


def action(step: Method) -> Function:
    return lambda call: Action(call.span, lambda schema: step(schema, call))


def on_first_argument(method: Method) -> Function:
    return lambda call: method(call.schema(0), call.shifted())


TEXT_FORMATS: dict[str, Method] = {
    **{name: fitting(name, formats.TESTS[name]) for name in ("ipv4", "ipv6")},
    **{name: named_only(name) for name in ("emoji", "creditCard", "mac", "ip")},
    "url": formatted("uri"),
    "cuid2": matching("^[0-9a-z]+$"),
    "ulid": matching("^[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}$"),
    "ksuid": matching("^[A-Za-z0-9]{27}$"),
    "base64": matching(formats.BASE64),
}
TEXT_STEPS: dict[str, Method] = {
    **TEXT_FORMATS,
    "regex": regex,
    "startsWith": containing("^{}"),
    "endsWith": containing("{}$"),
    "includes": containing("{}"),
    "trim": rewriting(str.strip),
    "toLowerCase": rewriting(str.lower),
    "toUpperCase": rewriting(str.upper),
    "normalize": _normalize,
}
