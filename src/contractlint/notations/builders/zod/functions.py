"""The functions of Zod 3, Zod 4 and Zod Mini."""

import re
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.evaluate import values
from contractlint.notations.builders import operations, schemas
from contractlint.notations.builders.common import custom_code, steps
from contractlint.notations.builders.common.steps import with_error_text
from contractlint.notations.builders.conversions import names_in, run_on, to_json
from contractlint.notations.builders.meaning.narrowing import Test, rule
from contractlint.notations.builders.meaning.views import view
from contractlint.notations.builders.messages import error_text_of
from contractlint.notations.builders.natives import Built, Call, Function, Method, SchemaValue
from contractlint.notations.builders.zod.checks import CHECKS, ISO_FORMATS, STRING_FORMATS
from contractlint.notations.builders.zod.methods import OBJECT_METHODS, WRAPPERS, cloned
from contractlint.shapes import model as shapes
from contractlint.shapes.judging import judge
from contractlint.shapes.scalars import spell
from contractlint.shapes.verdicts import Marker, Probe

_TRUTHY, _FALSY = ["true", "1", "yes", "on", "y", "enabled"], ["false", "0", "no", "off", "n", "disabled"]
_FOREIGN = {
    **{name: name for name in ("bigint", "symbol", "function")},
    **{name: name.title() for name in ("date", "map", "set", "promise", "file")},
    "int64": "bigint",
    "uint64": "bigint",
    "_function": "function",
    "nan": "NaN",
}


def _scalar(make: Function) -> Function:
    def build(call: Call) -> Built:
        coerces = call.option(0, "coerce")
        return _coercing(make)(call) if coerces and to_json(coerces) is True else make(call)

    return build


def _coercing(make: Function) -> Function:
    def build(call: Call) -> Built:
        schema = make(call)
        return replace(schema, coerces=True) if isinstance(schema, schemas.Leaf) else schema

    return build


def _checked(make: type[shapes.String] | type[shapes.Number], step: Method) -> Function:
    return lambda call: step(with_error_text(call.leaf(make), call, 0), call)


def _ranged(lowest: int, highest: int) -> Function:
    return steps.leaf(lambda span: shapes.Number(span, True, lowest, highest))


def _object(call: Call) -> schemas.Fields:
    return with_error_text(call.fields(0), call, 1)


def _enum(call: Call) -> schemas.Schema:
    if isinstance(call.value(0), values.Record) and not call.dialect.version.at_least(4):
        raise Unreadable("Zod 3 cannot make an enum of an object; it has `nativeEnum` for that", call.at)
    return _native_enum(call)


def _native_enum(call: Call) -> schemas.Schema:
    return with_error_text(call.choice(0), call, 1)


def _literal(call: Call) -> Built:
    given = call.given(0)
    if given is None:
        return steps.undefined(call.shifted())
    if isinstance(given, values.Exotic):
        return steps.foreign(given.kind)(call.shifted())
    if isinstance(given, values.Sequence) and not call.dialect.version.at_least(4):
        return steps.never(call.shifted())
    listed = given.items if isinstance(given, values.Sequence) else ()
    takes_undefined = any(to_json(item) is Marker.ABSENT for item in listed)
    return operations.optional(_native_enum(call)) if takes_undefined else _native_enum(call)


def _union(call: Call) -> schemas.Schema:
    return with_error_text(
        schemas.UnionOf(span=call.span, dialect=call.dialect, members=call.schema_list(0)), call, 1
    )


def _exclusive_union(call: Call) -> schemas.Schema:
    members = call.schema_list(0)

    def fits_several(probe: Probe) -> bool:
        return sum(judge(view(member, "reads"), probe).accepted for member in members) > 1

    return schemas.checked(_union(call), rule(Test(call.at, fits_several)))


def _discriminated(call: Call) -> schemas.Schema:
    tag = call.text(0)
    members = operations.tagged(tag, call.schema_list(1), error_text_of(call.given(2)))
    return with_error_text(
        schemas.UnionOf(span=call.span, dialect=call.dialect, members=members, tag=tag), call, 2
    )


def _tuple(call: Call) -> schemas.Schema:
    rest = call.schema(1) if isinstance(call.given(1), SchemaValue) else None
    made = schemas.TupleOf(span=call.span, dialect=call.dialect, items=call.schema_list(0), rest=rest)
    return with_error_text(made, call, 1 if rest is None else 2)


def _partial_record(call: Call) -> schemas.MapOf:
    has_key = isinstance(call.given(1), SchemaValue | values.Unknown)
    key, value = (call.schema(0), call.schema(1)) if has_key else (call.leaf(shapes.String), call.schema(0))
    return with_error_text(
        schemas.MapOf(span=call.span, dialect=call.dialect, key=key, value=value), call, 1 + has_key
    )


def _record(call: Call) -> schemas.MapOf:
    record = _partial_record(call)
    is_open = isinstance(record.key, schemas.Leaf)
    return record if is_open else replace(record, exhaustive=call.dialect.version.at_least(4))


def _preprocess(call: Call) -> schemas.Schema:
    return schemas.wrap(
        schemas.Preprocessed, call.schema(1), span=call.span, change=partial(run_on, call.value(0))
    )


def _codec(call: Call) -> schemas.Schema:
    decode = call.option(2, "decode")
    if decode is None:
        raise Unreadable("this codec's `decode` is not known", call.at)
    return schemas.wrap(
        schemas.Piped, custom_code.mapped(call.schema(0), call, decode), second=call.schema(1)
    )


def _custom(call: Call) -> Built:
    schema = steps.with_type_argument(call, takes_undefined=True)
    return CHECKS["refine"](schema, call) if call.given(0) else schema


def _string_bool(call: Call) -> Built:
    truthy, falsy, case = (call.option(0, name) for name in ("truthy", "falsy", "case"))
    words = [*(names_in(truthy) if truthy else _TRUTHY), *(names_in(falsy) if falsy else _FALSY)]
    flags = "" if values.string_of(case) == "sensitive" else "(?i)"
    pattern = f"{flags}^({'|'.join(re.escape(word) for word in words)})$"
    text = with_error_text(call.leaf(partial(shapes.String, patterns=(pattern,))), call, 0)
    true_words = [word.lower() for word in (names_in(truthy) if truthy else _TRUTHY)]
    return steps.converting(shapes.Boolean, lambda probe: probe.lower() in true_words)(text, call)


def _template(call: Call) -> schemas.Schema:
    parts = call.value(0)
    if not isinstance(parts, values.Sequence) or parts.gap:
        raise Unreadable("the parts of this template are not known", call.at)
    pattern = "".join(
        _pattern_of(part.schema) if isinstance(part, SchemaValue) else _escaped(to_json(part))
        for part in parts.items
    )
    return with_error_text(call.leaf(partial(shapes.String, patterns=(f"^{pattern}$",))), call, 1)


def _escaped(value: object) -> str:
    return re.escape(value if isinstance(value, str) else spell(value))


def _pattern_of(part: schemas.Schema) -> str:
    limits = {check.kind: check.value for check in part.checks if isinstance(check, schemas.Limit)}
    match part:
        case schemas.Choice():
            return f"(?:{'|'.join(_escaped(value) for value, _ in part.members.values())})"
        case schemas.UnionOf():
            return f"(?:{'|'.join(map(_pattern_of, part.members))})"
        case schemas.Optional():
            return f"(?:{_pattern_of(part.inner)})?"
        case schemas.Nullable():
            return f"(?:{_pattern_of(part.inner)}|null)"
        case schemas.Leaf(shape=shapes.Number()):
            return r"-?\d+" if "integer" in limits else r"-?\d+(?:\.\d+)?"
        case schemas.Leaf(shape=shapes.Boolean()):
            return "(?:true|false)"
        case schemas.Leaf(shape=shapes.String()) if "pattern" in limits:
            return f"(?:{limits['pattern'].removeprefix('^').removesuffix('$')})"
        case schemas.Leaf(shape=shapes.String()) if "format" not in limits:
            return rf"[\s\S]{{{limits.get('min', 0)},{limits.get('max', '')}}}"
    raise Unreadable("this part of a template is not understood", part.span)


def _registry(call: Call) -> values.Value:
    register = call.library.function(lambda named: named.schema(1), "register", call.span)
    registry = values.record(call.span, register=register, registerParameter=register)
    registry.gap = values.Unknown(call.span, "this part of the registry is not understood")
    return registry


_SCALARS: dict[str, Function] = {
    "string": steps.leaf(shapes.String),
    "number": steps.leaf(shapes.Number),
    "boolean": steps.leaf(shapes.Boolean),
    "date": steps.foreign("Date"),
    "bigint": steps.foreign("bigint"),
}
FUNCTIONS: dict[str, Function | Mapping[str, Function]] = {
    **{name: steps.action(step) for name, step in CHECKS.items()},
    **{name: steps.on_first_argument(method) for name, method in (OBJECT_METHODS | WRAPPERS).items()},
    **{name: _checked(shapes.String, step) for name, step in STRING_FORMATS.items()},
    **{name: steps.foreign(kind) for name, kind in _FOREIGN.items()},
    **{name: _scalar(make) for name, make in _SCALARS.items()},
    **dict.fromkeys(("any", "unknown"), steps.anything),
    **dict.fromkeys(("undefined", "void"), steps.undefined),
    **dict.fromkeys(("float32", "float64"), _SCALARS["number"]),
    "union": _union,
    "xor": _exclusive_union,
    "coerce": {name: _coercing(make) for name, make in _SCALARS.items()},
    "iso": {name: _checked(shapes.String, step) for name, step in ISO_FORMATS.items()},
    "int": _checked(shapes.Number, CHECKS["int"]),
    "int32": _ranged(-(2**31), 2**31 - 1),
    "uint32": _ranged(0, 2**32 - 1),
    "null": steps.null,
    "never": steps.never,
    "json": steps.leaf(shapes.Anything),
    "instanceof": steps.instance,
    "object": _object,
    "strictObject": lambda call: operations.with_rest(_object(call), None, strict=True),
    "looseObject": lambda call: operations.with_rest(_object(call), call.leaf(shapes.Anything)),
    "enum": _enum,
    "nativeEnum": _native_enum,
    "literal": _literal,
    "discriminatedUnion": _discriminated,
    "intersection": lambda call: operations.intersection(
        (call.schema(0), call.schema(1)), call.span, call.dialect
    ),
    "tuple": _tuple,
    "record": _record,
    "partialRecord": _partial_record,
    "looseRecord": lambda call: replace(_record(call), loose=True),
    "lazy": lambda call: call.library.deferred(call.value(0)),
    "preprocess": _preprocess,
    "pipeline": steps.on_first_argument(WRAPPERS["pipe"]),
    "transform": lambda call: custom_code.mapped(call.leaf(shapes.Anything, takes_undefined=True), call),
    "codec": _codec,
    "success": steps.on_first_argument(steps.converting(shapes.Boolean)),
    "custom": _custom,
    "check": steps.action(custom_code.refining("payload")),
    "stringbool": _string_bool,
    "stringFormat": lambda call: (
        steps.regex if isinstance(call.given(1), values.Pattern) else CHECKS["refine"]
    )(call.leaf(shapes.String), call.shifted()),
    "templateLiteral": _template,
    "extendApi": steps.on_first_argument(steps.annotated),
    "OpenAPIRegistry": _registry,
    "clone": steps.on_first_argument(cloned),
    "compile": steps.on_first_argument(steps.same),
    "toZod": lambda call: call.library.function(steps.on_first_argument(steps.same), "", call.span),
}
