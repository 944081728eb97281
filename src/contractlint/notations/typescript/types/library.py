"""The types that need no import: the utility types, and the classes of the language and the platform."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.notations.typescript.types.algebra import alternatives, union_of
from contractlint.notations.typescript.types.assignability import Matcher
from contractlint.notations.typescript.types.mapping import Mapping
from contractlint.notations.typescript.types.model import (
    AnyType,
    Builtin,
    Deferred,
    NonPrimitive,
    ObjectType,
    Signature,
    Undefined,
    head,
    is_nullish,
    known,
    members_of,
    never,
    quoted,
)
from contractlint.notations.typescript.types.operators import indexed, key_of, keys_of
from contractlint.shapes.model import Anything, Array, Boolean, Const, Foreign, Number, Shape, String, Unknown

KEYWORDS: dict[str, Callable[[Span], Shape]] = {
    "string": String,
    "number": Number,
    "boolean": Boolean,
    "any": AnyType,
    "unknown": Anything,
    "never": never,
    "undefined": Undefined,
    "void": Undefined,
    "null": lambda span: Const(span, None),
    "object": lambda span: NonPrimitive(span, {}, ((String(span), Anything(span)),)),
    "bigint": lambda span: Foreign(span, "bigint"),
    "symbol": lambda span: Foreign(span, "symbol"),
}
_PLAIN: dict[str, Callable[[Span], Shape]] = {
    "String": String,
    "Number": Number,
    "Boolean": Boolean,
    "Object": KEYWORDS["object"],
    "BigInt": KEYWORDS["bigint"],
    "Symbol": KEYWORDS["symbol"],
    "Function": lambda span: Foreign(span, "function"),
    "Date": lambda span: Foreign(span, "Date", String(span, format="date-time", implied=True)),
    "URL": lambda span: Foreign(span, "URL", String(span, format="uri", implied=True)),
    "PropertyKey": lambda span: union_of(span, (String(span), Number(span), Foreign(span, "symbol"))),
    "ThisType": ObjectType,
}
_CLASSES = re.compile(
    r"""(Readonly|Weak)?(Map|Set)|WeakRef|Promise(Like)?|RegExp(ExecArray|MatchArray)?|ArrayLike
    |(Type|Range|Syntax|Reference|Eval|URI|Aggregate)?Error|DOMException
    |(Async)?(Iterable|Iterator|IterableIterator|Generator|Disposable)|(Callable|Newable)Function
    |(Big)?(Uint|Int|Float)[0-9]+(Clamped)?Array|(Shared)?ArrayBuffer(Like|View)?|DataView|Buffer(Source)?
    |Blob|File(List|Reader)?|FormData|Headers(Init)?|Request(Init|Info)?|Response|BodyInit|URLSearchParams
    |Abort(Signal|Controller)|(Readable|Writable|Transform)Stream\w*|Text(En|De)coder|WebSocket|EventSource
    |(Shared|Service)?Worker|Message(Port|Channel)|BroadcastChannel|Crypto(Key(Pair)?)?|Storage|Console
    |(Custom|Message|Error|Close|Mouse|Keyboard|Pointer|Touch|Focus|Input|Drag|Wheel|Submit|Clipboard|UI)?Event
    |EventTarget|EventListener|(HTML|SVG)\w*Element|Element|Node|NodeList|Text|Document(Fragment)?|ShadowRoot
    |Window|DOMRect|(Mutation|Resize|Intersection)Observer|MediaStream|AudioContext|TemplateStringsArray
    |\w+Constructor|JSX\.Element|React\.(ReactNode|ReactElement)|NodeJS\.(Timeout|Timer|\w+Stream)""",
    re.X,
)
_CASES: dict[str, Callable[[str], str]] = {
    "Uppercase": str.upper,
    "Lowercase": str.lower,
    "Capitalize": lambda word: word[:1].upper() + word[1:],
    "Uncapitalize": lambda word: word[:1].lower() + word[1:],
}


def global_type(name: str, span: Span, arguments: Sequence[Shape]) -> Shape | None:
    if name in _PLAIN:
        return _PLAIN[name](span)
    if name in _UTILITIES:
        count, apply = _UTILITIES[name]
        if len(arguments) != count:
            raise Unreadable(f"`{name}` takes {count} type argument{'s' * (count > 1)}", span)
        return apply(span, *arguments)
    return Builtin(span, name, arguments=tuple(arguments)) if _CLASSES.fullmatch(name) else None


def _copy(span: Span, type_: Shape, optional: bool | None = None) -> Mapping:
    return Mapping(span, lambda key: _property_type(span, type_, key), optional)


def _property_type(span: Span, type_: Shape, key: Shape) -> Shape:
    top = head(type_)
    if isinstance(top, ObjectType) and isinstance(key, Const) and key.value in top.properties:
        return top.properties[key.value].type
    return Deferred(span, lambda: indexed(span, top, key))


def _with_presence(optional: bool, span: Span, type_: Shape) -> Shape:
    return union_of(span, (_copy(span, member, optional).over_type(member) for member in members_of(type_)))


def _pick(span: Span, type_: Shape, keys: Shape) -> Shape:
    return _copy(span, known(type_)).over_keys(keys, type_)


def _omit(span: Span, type_: Shape, keys: Shape) -> Shape:
    top = known(type_)
    if isinstance(head(keys), AnyType):
        return AnyType(span)  # It stands for a type argument that is inferred, so what stays is not known.
    if not isinstance(top, ObjectType):
        return _pick(span, top, _filter(False, span, keys_of(span, top), keys))
    # The compiler forgets named properties beside an index signature; who writes `Omit` means them to stay.
    matcher = Matcher(span)
    kept = {
        name: member for name, member in top.properties.items() if not matcher.extends(key_of(member), keys)
    }
    indexes = tuple(index for index in top.indexes if not matcher.extends(index[0], keys))
    return replace(top, span=span, properties=kept, indexes=indexes, origin=None, decorated=None)


def _filter(keep: bool, span: Span, type_: Shape, test: Shape) -> Shape:
    matcher = Matcher(span)
    kept = (
        member
        for member in alternatives(type_)
        if isinstance(member, Unknown | AnyType) or matcher.extends(member, test) is keep
    )
    return union_of(span, kept)


def _awaited(span: Span, type_: Shape) -> Shape:
    return union_of(
        span,
        (
            _awaited(span, member.arguments[0])
            if isinstance(member, Builtin) and member.name.startswith("Promise") and member.arguments
            else member
            for member in members_of(type_)
        ),
    )


def _of_signature(part: Callable[[Signature], Shape], span: Span, type_: Shape) -> Shape:
    members = members_of(known(type_))
    parts = [part(member) for member in members if isinstance(member, Signature)]
    if len(parts) != len(members):
        raise Unreadable(f"the signature that {quoted(span)} needs is not known", span)
    return union_of(span, parts)


def _recase(change: Callable[[str], str], span: Span, type_: Shape) -> Shape:
    return union_of(
        span,
        (
            Const(member.span, change(member.value))
            if isinstance(member, Const) and isinstance(member.value, str)
            else String(span)
            for member in members_of(known(type_))
        ),
    )


def _non_nullable(span: Span, type_: Shape) -> Shape:
    return union_of(span, (member for member in members_of(type_) if not is_nullish(member)))


_UTILITIES: dict[str, tuple[int, Callable[..., Shape]]] = {
    "Array": (1, Array),
    "ReadonlyArray": (1, Array),
    "Readonly": (1, lambda _, type_: type_),
    "NoInfer": (1, lambda _, type_: type_),
    "Partial": (1, partial(_with_presence, True)),
    "Required": (1, partial(_with_presence, False)),
    "Pick": (2, _pick),
    "Omit": (2, _omit),
    "Record": (2, lambda span, keys, value: Mapping(span, lambda _: value).over_keys(keys)),
    "Exclude": (2, partial(_filter, False)),
    "Extract": (2, partial(_filter, True)),
    "NonNullable": (1, _non_nullable),
    "Awaited": (1, _awaited),
    "ReturnType": (1, partial(_of_signature, lambda signature: signature.returns)),
    "InstanceType": (1, partial(_of_signature, lambda signature: signature.returns)),
    "Parameters": (1, partial(_of_signature, lambda signature: signature.parameters)),
    "ConstructorParameters": (1, partial(_of_signature, lambda signature: signature.parameters)),
    **{name: (1, partial(_recase, change)) for name, change in _CASES.items()},
}
