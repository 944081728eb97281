"""The shapes of built-in and library types, by name."""

import json
from collections.abc import Callable
from functools import partial

from msgspec import structs

from contractlint.core.source import Span
from contractlint.notations.python.both_directions import combine, same
from contractlint.notations.python.coercions import lax
from contractlint.notations.python.context import Context
from contractlint.notations.python.fields import LEFT_OUT
from contractlint.notations.python.limits import array_of, scalar_views
from contractlint.notations.python.refusals import TextLimit
from contractlint.notations.python.scalars import SCALARS
from contractlint.notations.python.terms import ELLIPSIS, NONE, Named, Term, is_named
from contractlint.notations.views import Views
from contractlint.shapes.judging import judge
from contractlint.shapes.model import (
    Anything,
    Coerced,
    Const,
    Foreign,
    Lazy,
    Number,
    Object,
    Refined,
    Shape,
    String,
    Tuple,
    Unchecked,
    Union,
    Unknown,
)
from contractlint.shapes.normal import normalize

_NEVER_JSON = frozenset(
    {
        "typing.Callable",
        "typing.Awaitable",
        "typing.Coroutine",
        "typing.AsyncIterator",
        "typing.AsyncIterable",
    }
    | {
        "typing.AsyncGenerator",
        "typing.Iterator",
        "typing.Generator",
        "typing.IO",
        "typing.TextIO",
        "typing.BinaryIO",
    }
    | {
        "builtins.type",
        "builtins.callable",
        "builtins.complex",
        "builtins.Exception",
        "builtins.BaseException",
    }
    | {"pydantic.InstanceOf", "types.ModuleType", "types.FunctionType", "logging.Logger"}
)
_LIBRARIES_OF_OBJECTS = (
    "asyncio.",
    "threading.",
    "io.",
    "queue.",
    "concurrent.",
    "contextlib.",
    "contextvars.",
)


def unvalidated(views: Views) -> Views:
    return Views(Coerced(views.reads.span, views.reads, lambda _: True), views.writes)


def from_json_text(views: Views) -> Views:
    """It reads a string that holds the value as JSON, and writes the value itself."""
    span = views.reads.span

    def holds_value(text: str) -> bool:
        try:
            return not judge(views.reads, json.loads(text)).refused
        except ValueError:
            return False

    return Views(Refined(span, String(span), TextLimit(span, holds_value)), views.writes)


_ADAPTERS: dict[str, Callable[[Views], Views]] = {
    "pydantic.SkipValidation": unvalidated,
    "pydantic.OnErrorOmit": unvalidated,
    "pydantic.Json": from_json_text,
    "pydantic.Secret": lambda views: Views(views.reads, String(views.writes.span)),
}
_AS_ITS_ARGUMENT = ("typing.Required", "typing.NotRequired", "typing.Final")


def named_views(term: Named, context: Context, views_of: Callable[[Term, Context], Views]) -> Views:
    name, span = term.name, term.span
    if name in SCALARS:
        return scalar_views(name, context.config.dialect.scalars.get(name, SCALARS[name]), span, context)
    if name == NONE:
        return same(Const(span, None))
    if name == "typing.Any":
        return same(Anything(span))
    if name == "typing.Never" or name in LEFT_OUT:
        return same(Union(span, ()))
    if name in _NEVER_JSON or name.startswith(_LIBRARIES_OF_OBJECTS):
        return same(Foreign(span, "function" if name == "typing.Callable" else name.rpartition(".")[2]))
    return _generic_views(term, context, views_of)


def _generic_views(term: Named, context: Context, views_of: Callable[[Term, Context], Views]) -> Views:
    name, span = term.name, term.span

    def argument(index: int) -> Views:
        given = term.arguments[index : index + 1]
        return views_of(given[0], context.inside()) if given else same(Anything(span))

    is_repeated = not term.arguments or is_named(term.arguments[-1], ELLIPSIS)
    match name:
        case "builtins.list" | "typing.Deque":
            return combine(partial(array_of, span, context=context), argument(0))
        case "builtins.tuple" if is_repeated:
            return combine(partial(array_of, span, context=context), argument(0))
        case "builtins.tuple" | "builtins.tuple[()]":
            items = map(argument, range(len(term.arguments)))
            return combine(lambda *shapes: Tuple(span, shapes, len(shapes)), *items)
        case "builtins.set":
            item = argument(0)
            if not context.library:
                return combine(lambda shape: Foreign(span, "set", array_of(span, shape, context)), item)
            return Views(
                array_of(span, item.reads, context), array_of(span, item.writes, context, unique=True)
            )
        case "builtins.dict" | "typing.Counter":
            values = argument(1) if name == "builtins.dict" else same(Number(span, integer=True))
            is_text = not term.arguments or is_named(term.arguments[0], "builtins.str", "typing.Any")
            return _dict_views(
                combine(partial(_map, span), values, *([] if is_text else [argument(0)])), context
            )
        case _ if name in _ADAPTERS:
            return _ADAPTERS[name](argument(0))
        case _ if name in _AS_ITS_ARGUMENT and term.arguments:
            return views_of(term.arguments[0], context)
    text = span.text.partition("[")[0]
    return same(
        Unknown(span, f"`{text}` comes from `{name.partition('.')[0]}`, which is not in this repository")
    )


def _dict_views(views: Views, context: Context) -> Views:
    reads = also_as_pairs(views.reads, context)
    if sized := next((value for option, value in context.options if option.endswith("_length")), None):
        reads = Unchecked(sized.span, reads, "refinement", reason="the size of a dict is not compared")
    return Views(reads, views.writes)


def also_as_pairs(shape: Shape, context: Context) -> Shape:
    convert = context.config.dialect.to_object
    return lax(shape, convert) if convert else shape


def _map(span: Span, values: Shape, keys: Shape | None = None) -> Shape:
    return Object(span, extra=values, keys=keys and Lazy(keys.span, partial(_as_text, keys)))


def _as_text(keys: Shape) -> Shape:
    """JSON keys are strings, so a key that is a number is spelled out."""
    members: list[Shape] = []
    for option in normalize(keys).options:
        match shape := option.shape:
            case Const(value=value):
                members.append(
                    structs.replace(
                        shape, value=str(value).lower() if value is True or value is False else str(value)
                    )
                )
            case Number(integer=True):
                members.append(String(shape.span, patterns=(r"^[-+]?[0-9]+$",)))
            case String() | Unknown():
                members.append(option.as_shape())
            case _:
                members.append(String(shape.span))
    return Union(keys.span, tuple(members))
