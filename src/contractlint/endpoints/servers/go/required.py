"""A Go decoder requires nothing, so handlers do it by hand: `if input.Name == "" { refuse }`."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.endpoints.servers.go.reading import Reading
from contractlint.endpoints.servers.go.requests import METHODS, role_of
from contractlint.endpoints.servers.go.statuses import tests_for_error
from contractlint.endpoints.servers.limits import limited
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import is_from, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Frame,
    Instance,
    Origin,
    Result,
    Type,
    alternatives,
)
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.notations.go.forms import wire_names
from contractlint.notations.views import forced
from contractlint.shapes.model import Field, Object, Shape, Union

_PARSERS = (
    *(f"strconv.{name}" for name in ("Atoi", "ParseInt", "ParseUint", "ParseFloat", "ParseBool")),
    "github.com/google/uuid.Parse",
)


def required_keys(reading: Reading) -> set[str]:
    """The query keys without which the request is refused."""
    return {key for node, frame in _refused_if_empty(reading) if (key := _query_key(node, frame))}


def with_query_words(fields: dict[str, Field], reading: Reading) -> dict[str, Field]:
    """A key of the query takes only the words that the handler lets pass."""
    words = {_query_key(limit.source, limit.frame): limit.words for limit in reading.limits if limit.source}
    return {name: limited(field, words.get(name, ())) for name, field in fields.items()}


def _query_key(node: Form, frame: Frame) -> str | None:
    match alternatives(frame.trace(node)) if isinstance(node, form.Name | form.Call) else []:
        case [Result(site=site)] if isinstance(site.callee, Attribute) and len(site.form.arguments) == 1:
            role = role_of(site.callee.owner)
            use = METHODS.get((role, site.callee.name)) if role else None
            return string(site.argument(0)) if use and use.effect == "query_key" else None
    return None


def preset_fields(target: Origin) -> set[str]:
    """Those that the literal which makes a struct gives a value, as in `Paging{Limit: 100}`."""
    sites = (made.site for made in alternatives(target) if isinstance(made, Instance))
    return {name for site in sites if site for name in contents_of(site.keywords).entries}


def with_required_fields(shape: Shape, stated: Type, target: Origin, reading: Reading) -> Shape:
    """The fields that the handler tests become required, and those that it fills in itself optional."""
    record = forced(shape)
    if isinstance(record, Union):  # It is decoded through a pointer, so it may be null.
        members = (with_required_fields(member, stated, target, reading) for member in record.members)
        return replace(record, members=tuple(members))
    if not isinstance(record, Object):
        return shape
    tested = {
        _field_of(target, node, frame)
        for node, frame in _refused_if_empty(reading)
        if not _has_stand_in(target, node, frame)
    }
    filled = {
        _field_of(target, write.target, frame)
        for frame in reading.frames
        for write in flow_of(frame.code).writes
        if "TrimSpace" not in write.value.span.text
    }
    words = {
        _field_of(target, limit.source, limit.frame): limit.words for limit in reading.limits if limit.source
    }
    fields, preset = dict(record.fields), preset_fields(target)
    for name, wire_name in wire_names(stated).items():
        if wire_name in fields and name in words.keys() - filled:
            fields[wire_name] = limited(fields[wire_name], words[name])
        if wire_name in fields and name in preset:
            fields[wire_name] = replace(fields[wire_name], optional=True)
        elif wire_name in fields and name in tested | filled:
            is_optional = name in filled and (fields[wire_name].optional or _is_validated_later(reading))
            fields[wire_name] = replace(fields[wire_name], optional=is_optional)
    return replace(record, fields=fields)


def _is_validated_later(reading: Reading) -> bool:
    """gin validates as it binds, so a value that comes later does not help a field that it requires."""
    return not any(effect in ("bind", "bind_json") for effect, _ in reading.targets)


def _field_of(target: Origin, node: Form, frame: Frame) -> str | None:
    match node:
        case form.Member(target=form.Name() as owner, key=form.Constant(value=str(name))):
            is_same = not set(alternatives(frame.trace(owner))).isdisjoint(alternatives(target))
            return name if is_same else None
    return None


def _has_stand_in(target: Origin, node: Form, frame: Frame) -> bool:
    """The variable whose field is tested may have been given another struct, such as saved settings."""
    if not (isinstance(node, form.Member) and isinstance(node.target, form.Name)):
        return False
    binders = flow_of(frame.code).read_by(node.target)
    given = [frame.trace(binder.value) for binder in binders if isinstance(binder, form.Assign)]
    return len(given) > 1 and any(set(alternatives(one)).isdisjoint(alternatives(target)) for one in given)


def _refused_if_empty(reading: Reading) -> Iterator[tuple[Form, Frame]]:
    for test, frame in reading.refusals:
        yield from ((_untrimmed(node), frame) for node in _empty_in(test))
        yield from ((node, frame) for node in _failing_if_empty(test, frame))


def _failing_if_empty(test: Form, frame: Frame) -> Iterator[Form]:
    """The text in `number, err := strconv.Atoi(text)` or `text, ok := c.GetQuery(key)`, if that is tested."""
    match test:
        case form.Logical(operator="or"):
            yield from (*_failing_if_empty(test.left, frame), *_failing_if_empty(test.right, frame))
        case form.Operation(operator="not", operands=[form.Name() as flag]):
            call = _giving(flag, frame)
            yield from [call] if call and callee_name(call) == "GetQuery" else ()
        case form.Operation(operator="not", operands=[form.Operation(operands=[form.Name() as error, _])]):
            call = _giving(error, frame) if tests_for_error(test) else None
            if call and is_from(frame.trace(call.callee), *_PARSERS):
                yield from call.arguments[:1]


def _giving(name: form.Name, frame: Frame) -> form.Call | None:
    """The call whose second result a name holds."""
    match flow_of(frame.code).read_by(name):
        case [form.Assign(value=form.Operation(operator="result", operands=[form.Call() as call, _]))]:
            return call
    return None


def _empty_in(test: Form) -> Iterator[Form]:
    """The values of which any one, by being empty, makes a test true."""
    match test:
        case form.Logical(operator="or"):
            yield from _empty_in(test.left)
            yield from _empty_in(test.right)
        case form.Operation(operator="==" | "<=", operands=[value, form.Constant(value="" | 0 | None)]):
            yield value
        case form.Operation(operator="<", operands=[value, form.Constant(value=int(least))]) if least > 0:
            yield value


def _untrimmed(node: Form) -> Form:
    match node:
        case form.Operation(operator="len", operands=[inner]):
            return _untrimmed(inner)
        case form.Call(arguments=[inner]) if callee_name(node) == "TrimSpace":
            return _untrimmed(inner)
    return node
