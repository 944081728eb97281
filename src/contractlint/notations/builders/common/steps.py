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
from contractlint.evaluate import values
from contractlint.notations.builders import schemas
from contractlint.notations.builders.common import formats
from contractlint.notations.builders.conversions import error_for
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.notations.builders.meaning.narrowing import Test, Undecided, rule
from contractlint.notations.builders.messages import error_text_of
from contractlint.notations.builders.natives import Action, Call, Function, Method
from contractlint.shapes import model as shapes
from contractlint.shapes.verdicts import Probe

MAX_SAFE_INTEGER = 2**53 - 1
_WORDING = ("message", "error", "errorMap", "description", "abort", "path", "params", "fatal")
"""The options of a check that change only what it reports."""


def leaf(make: Callable[[Span], shapes.Shape], *, takes_undefined: bool = False) -> Function:
    return lambda call: with_error_text(call.leaf(make, takes_undefined=takes_undefined), call, 0)


def foreign(name: str) -> Function:
    return leaf(partial(foreign_shape, name))


def foreign_shape(name: str, span: Span) -> shapes.Shape:
    return formats.date_shape(span) if name == "Date" else shapes.Foreign(span, name)


def instance(call: Call) -> schemas.Schema:
    return call.leaf(partial(foreign_shape, getattr(call.value(0), "name", "") or call.value(0).span.text))


null = leaf(lambda span: shapes.Const(span, None))
never = leaf(lambda span: shapes.Union(span, ()))
undefined = leaf(lambda span: shapes.Union(span, ()), takes_undefined=True)
anything = leaf(shapes.Anything, takes_undefined=True)


def with_error_text(schema: schemas.S, call: Call, index: int) -> schemas.S:
    """The schema with the error text and description of the argument at `index`."""
    if not call.dialect.notation.has_messages or call.given(index) is None:
        return schema
    doc = values.string_of(call.option(index, "description")) or schema.doc
    return replace(schema, error_text=error_text_of(call.given(index), of_schema=call.dialect), doc=doc)


def same(schema: schemas.Schema, _: Call) -> schemas.Schema:
    return schema


def described(schema: schemas.Schema, call: Call) -> schemas.Schema:
    return replace(schema, doc=text_of(call.given(0)) or schema.doc)


def annotated(schema: schemas.Schema, call: Call) -> schemas.Schema:
    """From `description` in any object among the arguments."""
    stated = (call.option(index, "description") for index in range(len(call.arguments)))
    return replace(schema, doc=next(filter(None, map(text_of, stated)), schema.doc))


def text_of(value: values.Value | None) -> str | None:
    return value.text if isinstance(value, values.Text) else values.string_of(value)


def require_known_options(call: Call, known: Collection[str] = ()) -> None:
    """Raises `Unreadable` for an option that could change what a check accepts."""
    for given in call.arguments if call.dialect.has(Behaviour.CHECKS_TAKE_OPTIONS) else ():
        for name, entry in given.entries.items() if isinstance(given, values.Record) else ():
            if name not in _WORDING and name not in known:
                raise Unreadable(f"the option `{name}` is not evaluated", entry.key.span)


def check(
    make: Callable[[schemas.Schema, Call], list[schemas.Check]], options: Collection[str] = ()
) -> Method:
    """A check with an argument or an option that is not known leaves the rest of the schema readable."""

    def apply(schema: schemas.Schema, call: Call) -> schemas.Schema:
        try:
            require_known_options(call, options)
            return schemas.checked(schema, *make(schema, call))
        except InputError as error:
            if (
                isinstance(schema, schemas.Leaf)
                and isinstance(schema.shape, shapes.Foreign)
                and not schema.shape.wire
            ):
                return schema
            return schemas.checked(schema, rule(Undecided(error.span or call.at, error.message)))

    return apply


def limit(call: Call, kind: Any, value: Any, message_at: int) -> schemas.Limit:
    return schemas.Limit(
        span=call.at, error_text=error_text_of(call.given(message_at)), kind=kind, value=value
    )


def bound(*kinds: str, at: float | None = None) -> Method:
    """The bound is the first argument, unless `at` fixes it."""

    def make(schema: schemas.Schema, call: Call) -> list[schemas.Check]:
        value = call.number(0) if at is None else at
        if math.isinf(value):
            return []
        limits = [limit(call, kind, value, 1 if at is None else 0) for kind in kinds]
        is_text = isinstance(schema, schemas.Leaf) and isinstance(schema.shape, shapes.String)
        if is_text and "max" in kinds and call.dialect.has(Behaviour.COUNTS_UTF16_UNITS):
            too_long = Test(call.at, partial(_has_too_many_units, call.dialect, value), facet="limit")
            return [*limits, rule(too_long, limits[0].error_text)]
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

    def make(_: schemas.Schema, call: Call) -> list[schemas.Check]:
        def refuses(probe: Probe) -> bool:
            return is_unsafe(probe) and is_safe(call.dialect)

        whole = limit(call, "integer", None, 0)
        return [whole, rule(Test(call.at, refuses, facet="limit"), whole.error_text)]

    return check(make)


def _regex(_: schemas.Schema, call: Call) -> list[schemas.Check]:
    pattern = call.value(0)
    if not isinstance(pattern, values.Pattern):
        raise error_for(pattern, "a regular expression")
    return [limit(call, "pattern", pattern.inline, 1)]


regex = check(_regex)


def containing(template: str) -> Method:
    """`{}` in the pattern stands for the first argument."""
    return check(lambda _, call: [limit(call, "pattern", template.format(re.escape(call.text(0))), 1)])


def matching(pattern: str) -> Method:
    return check(lambda _, call: [limit(call, "pattern", pattern, 0)])


def named_only(name: str) -> Method:
    """A format that can be compared by its name, but to which no string can be held."""
    return lambda schema, call: unchecked(schemas.checked(schema, limit(call, "format", name, 0)), call)


def fitting(name: str, fits: Callable[[str], object]) -> Method:
    return formatted(name, lambda _, text: not fits(text))


def formatted(
    name: str, refuses: Callable[[Call, str], bool] | None = None, options: Collection[str] = ()
) -> Method:
    """`refuses` is where the library is stricter than the format, and `options` are those that it heeds."""

    def make(_: schemas.Schema, call: Call) -> list[schemas.Check]:
        form = limit(call, "format", name, 0)
        if refuses is None:
            return [form]
        test = Test(call.at, lambda probe: isinstance(probe, str) and refuses(call, probe), facet="pattern")
        return [form, rule(test, form.error_text)]

    return check(make, options)


def rewriting(change: Callable[[str], str]) -> Method:
    return lambda schema, call: schemas.checked(schema, schemas.Rewrite(span=call.at, change=change))


def with_type_argument(call: Call, *, takes_undefined: bool = False) -> schemas.Leaf:
    """Takes anything, and has the type of the call's type argument."""
    from contractlint.notations.builders.common.stated_types import type_argument

    leaf = call.leaf(shapes.Anything, takes_undefined=takes_undefined)
    is_generic = call.at.source.text.startswith("<", call.at.end)
    return replace(leaf, stated=type_argument(call.library.project, call.at)) if is_generic else leaf


def converting(
    result: Callable[[Span], shapes.Shape], change: Callable[[Probe], Probe] | None = None
) -> Method:
    return lambda schema, call: schemas.wrap(
        schemas.Transformed, schema, span=call.at, result=result(call.at), change=change
    )


def _normalize(schema: schemas.Schema, call: Call) -> schemas.Schema:
    form: Any = call.text(0) if call.given(0) else "NFC"
    if form not in ("NFC", "NFD", "NFKC", "NFKD"):
        raise error_for(call.value(0), "a normal form")
    return schemas.checked(schema, schemas.Rewrite(span=call.at, change=partial(unicodedata.normalize, form)))


def unchecked(schema: schemas.Schema, call: Call) -> schemas.Schema:
    """For a check of the library that is known, but cannot be evaluated."""
    return schemas.checked(schema, rule(Undecided(call.at, f"{excerpt(call.at)} cannot be evaluated")))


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
