"""The exchange of a Nest handler: its parameters, the pipes that check them, and what it returns."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.endpoints.class_fields import validators_of
from contractlint.endpoints.model import Exchange
from contractlint.endpoints.past_types import beyond_type
from contractlint.endpoints.payloads import INFERRED, inferred, informative, sent
from contractlint.endpoints.servers.nest.applications import Application
from contractlint.endpoints.servers.nest.decorators import Decorators, common_name
from contractlint.endpoints.servers.nest.interceptors import intercepted
from contractlint.endpoints.servers.scripts.handlers import Convention, Handlers, read_handlers
from contractlint.endpoints.servers.scripts.options import is_true, option
from contractlint.endpoints.servers.scripts.stated import Part, Stated, only_object, reshaped
from contractlint.endpoints.servers.scripts.uploads import with_files
from contractlint.evaluate.origins.calling import enter, result_of
from contractlint.evaluate.origins.classes import library_construction
from contractlint.evaluate.origins.queries import closures, string
from contractlint.evaluate.origins.types import instances_of
from contractlint.evaluate.origins.values import (
    Class,
    Closure,
    Instance,
    Literal,
    Origin,
    Result,
    Site,
    Type,
    alternatives,
)
from contractlint.ir import form
from contractlint.notations.typescript.declarations import TYPESCRIPT
from contractlint.notations.typescript.schema_values import schema_of
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Field, Object

_PARTS: dict[Part, str] = {"body": "Body", "query": "Query"}
_STAND_INS = {
    **dict.fromkeys(("Req", "Request"), "%request"),
    **dict.fromkeys(("Res", "Response"), "%response"),
}
_REQUIRING_PIPES = ("ParseIntPipe", "ParseFloatPipe", "ParseBoolPipe", "ParseUUIDPipe", "ParseEnumPipe")


class Handler(Struct, eq=False):
    method: Closure
    decorators: Decorators
    class_decorators: Decorators
    application: Application

    def given_to(self, name: str) -> list[Origin]:
        """The arguments of a decorator, on the class and then on the method."""
        return [*self.class_decorators.arguments(name), *self.decorators.arguments(name)]


class _Parameter(Struct):
    form: form.Parameter
    type: Type | None
    decorator: Site | None

    @property
    def kind(self) -> str:
        return common_name(self.decorator.callee) if self.decorator else ""

    @property
    def key(self) -> str | None:
        return string(self.decorator.argument(0)) if self.decorator else None

    @property
    def pipes(self) -> Sequence[Origin]:
        return self.decorator.positional[self.key is not None :] if self.decorator else ()


def read_exchange(handler: Handler, verb: str, path: str) -> Exchange:
    parameters = [_parameter(node, handler.method) for node in handler.method.form.parameters]
    kinds = {parameter.kind for parameter in parameters}
    writes_itself = any(_takes_over_response(parameter) for parameter in parameters)
    convention = Convention(tuple(map(_stand_in, parameters)))
    exchange = read_handlers(Handlers(convention, path, [handler.method], (), Stated()))
    exchange.body = _read(handler, parameters, "body", exchange.body)
    exchange.query = _read(handler, parameters, "query", exchange.query)
    exchange.segments = {
        one.key: _field(one.key, one) for one in parameters if one.kind == "Param" and one.key
    }
    if kinds & {"UploadedFile", "UploadedFiles"}:
        body = exchange.body and with_files(exchange.body, handler.given_to("UseInterceptors"))
        exchange.encoding, exchange.body = "form", body and _opened(body)
    if not writes_itself:
        stated = handler.decorators.first("HttpCode")
        code = stated.argument(0) if stated else None
        exchange.status = (
            int(code.value) if isinstance(code, Literal) else 201 if verb == "POST" and not code else 200
        )
        result = _result(handler)
        response = sent(result) if result else None
        # What is returned is not validated, whatever decorators its class has.
        exchange.response = response and replace(response, notation=INFERRED)
        exchange.beyond_type = partial(beyond_type, [result] if result else [], ())
    return exchange


def _parameter(node: form.Parameter, method: Closure) -> _Parameter:
    sites = Decorators(map(method.frame.trace, node.decorators)).sites
    stated = Type(node.annotation, enter(method)) if node.annotation else None
    return _Parameter(
        node,
        stated,
        next((site for site in sites if common_name(site.callee)), None) or next(iter(sites), None),
    )


def _stand_in(parameter: _Parameter) -> str:
    if parameter.kind in _PARTS.values() and parameter.key is None:
        return f"%request.{parameter.kind.lower()}"
    return _STAND_INS.get(parameter.kind, "%other")


def _takes_over_response(parameter: _Parameter) -> bool:
    options = parameter.decorator.argument(0) if parameter.decorator else None
    return _stand_in(parameter) == "%response" and not is_true(option(options, "passthrough"))


def _result(handler: Handler) -> Origin | None:
    if any(handler.decorators.first(name) for name in ("Sse", "Render", "Redirect")):
        return None
    result: Origin | None = result_of(handler.method, None, handler.method.frame)
    interceptors = [*handler.application.interceptors, *handler.given_to("UseInterceptors")]
    metadata = [*handler.class_decorators.sites, *handler.decorators.sites]
    for interceptor in reversed(interceptors):
        result = result and intercepted(interceptor, result, metadata)
    return result


def _read(
    handler: Handler, parameters: Sequence[_Parameter], part: Part, used: Declaration | None
) -> Declaration | None:
    """`used` is what the code of the handler was seen to read."""
    own = [parameter for parameter in parameters if parameter.kind == _PARTS[part]]
    wholes = [_whole(handler, parameter) for parameter in own if parameter.key is None]
    keyed = {parameter.key: _field(parameter.key, parameter) for parameter in own if parameter.key}
    known = [_as_used(whole, used) for whole in wholes if whole]
    declared = known[0] if known else used
    shapes = [only_object(whole.reads) for whole in known or filter(None, [used])]
    if declared and (keyed or len(known) > 1) and shapes[0]:
        fields = {name: field for shape in shapes if shape for name, field in shape.fields.items()}
        declared = reshaped(declared, replace(shapes[0], fields=keyed | fields))
    elif keyed and not declared:
        span = handler.method.span
        declared = inferred("", Object(span, keyed, Anything(span)))
    is_read_elsewhere = any(_may_read(parameter, part) for parameter in parameters) or (
        not own and bool(handler.given_to("UseGuards") or handler.given_to("UseInterceptors"))
    )
    return _opened(declared) if declared and is_read_elsewhere else declared


def _as_used(declared: Declaration, used: Declaration | None) -> Declaration:
    """No pipe can check a plain type, so a field of it is needed only if the handler counts on it."""
    whole, read = only_object(declared.reads), only_object(used.reads) if used else None
    if declared.notation.kind != "type" or whole is None or read is None or read.extra is not None:
        return declared
    fields = {
        name: field
        if name in read.fields and not _is_spared(read.fields[name], used)
        else replace(field, optional=True)
        for name, field in whole.fields.items()
    }
    return reshaped(declared, replace(whole, fields=fields))


def _is_spared(field: Field, used: Declaration | None) -> bool:
    """Where the handler's code was read with no type, a key that it reads is optional too."""
    return field.optional and used is not None and used.notation is not INFERRED


def _may_read(parameter: _Parameter, part: Part) -> bool:
    """A decorator that is not Nest's own may take its value from any part of the request."""
    if parameter.decorator is None or parameter.kind.isidentifier():
        return parameter.kind == "RawBody" and part == "body"
    makers = [found.site for found in alternatives(parameter.decorator.callee) if isinstance(found, Result)]
    functions = [closure for site in makers for closure in closures(site.argument(0))]
    return not functions or any(part in function.span.text for function in functions)


def _whole(handler: Handler, parameter: _Parameter) -> Declaration | None:
    near = [*parameter.pipes, *handler.given_to("UsePipes")]
    for pipe in near if parameter.kind == "Body" else parameter.pipes:
        if schema := schema_of(_first_argument(pipe)):
            return schema
    if parameter.type is None:
        return None
    classes = [instance.of for instance in instances_of(parameter.type) if isinstance(instance.of, Class)]
    if schema := next(filter(None, map(schema_of, classes)), None):
        return schema
    declared = informative(parameter.type)
    pipes = [*near, *handler.application.pipes]
    if declared is None or not (pipes or handler.application.site is None):
        return declared and replace(declared, notation=TYPESCRIPT)
    settings = [_first_argument(pipe) for pipe in pipes if _is_validation_pipe(pipe)]
    whole = only_object(declared.reads)
    if whole is None or len(classes) != 1 or declared.notation.kind == "type":
        return declared
    strips = any(is_true(option(given, "whitelist")) for given in settings)
    fields = {
        name: field if checks - {"Allow"} else replace(field, optional=True)
        for name, field in whole.fields.items()
        if (checks := validators_of(classes[0], name)) or not strips
    }
    is_strict = strips and any(is_true(option(given, "forbidNonWhitelisted")) for given in settings)
    if fields == whole.fields and not is_strict:
        return declared
    return reshaped(declared, replace(whole, fields=fields, strict=is_strict and whole.extra is None))


def _is_validation_pipe(pipe: Origin) -> bool:
    return common_name(pipe).removesuffix("()") == "ValidationPipe"


def _first_argument(pipe: Origin) -> Origin | None:
    for found in alternatives(pipe):
        site = found.site if isinstance(found, Result | Instance) else None
        if isinstance(found, Instance) and _is_validation_pipe(found):
            site = library_construction(found)
        if site:
            return site.argument(0)
    return None


def _field(key: str, parameter: _Parameter) -> Field:
    """Nothing but a pipe makes Nest refuse a request that lacks one key."""
    node, names = parameter.form, [common_name(pipe).removesuffix("()") for pipe in parameter.pipes]
    is_lenient = "DefaultValuePipe" in names or any(
        is_true(option(_first_argument(pipe), "optional")) for pipe in parameter.pipes
    )
    is_required = not is_lenient and any(name in _REQUIRING_PIPES for name in names)
    schema = next(filter(None, (schema_of(_first_argument(pipe)) for pipe in parameter.pipes)), None)
    is_converted = not all(name in ("DefaultValuePipe", "ParseEnumPipe") for name in names)
    stated = schema or (informative(parameter.type) if parameter.type and not is_converted else None)
    return Field(key, node.span, stated.reads if stated else Anything(node.span), optional=not is_required)


def _opened(declared: Declaration) -> Declaration | None:
    whole = only_object(declared.reads)
    if whole is None or not whole.fields:
        return None
    return declared if whole.strict else reshaped(declared, replace(whole, extra=Anything(whole.span)))
