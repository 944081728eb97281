"""The body that a request sends."""

import re

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.clients.edited import as_edited
from contractlint.endpoints.clients.parameters import COLLECTIONS, form_of, is_collection
from contractlint.endpoints.clients.request import Request, given
from contractlint.endpoints.clients.spelling import is_blank
from contractlint.endpoints.model import NODE_HTTP
from contractlint.endpoints.narrowing import tests_before
from contractlint.endpoints.payloads import INFERRED, inferred, is_open, nothing, sent, shape_of
from contractlint.evaluate.origins.queries import (
    call_of,
    is_from,
    string,
)
from contractlint.evaluate.origins.values import (
    Origin,
    Site,
    Typed,
    Unknown,
    alternatives,
    one_of,
)
from contractlint.ir import form
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Const, Field, Object, Shape, union
from contractlint.shapes.normal import normalize

ENCODERS = ("JSON.stringify", "json.dumps", "orjson.dumps")
_SEND_AS_IS = ("fetch", "XMLHttpRequest", NODE_HTTP)
_DELETED = re.compile(r"""\bdel(?:ete)? [^;\n]*?(?:\.|\[["'])(\w+)(?:["']\])?\s*(?:[;}\n]|$)""")


def body_of(request: Request) -> tuple[Declaration | None, bool]:
    """Also tells whether it is sent as a form."""
    span = request.site.span
    choices = [choice for choice in alternatives(request.body) if not is_blank(choice)]
    if request.body is None or not choices:
        return nothing(span), False
    encoded = _encoded(request)
    if encoded:
        values = [value for value in encoded if value and not is_blank(value)]
        if not values:
            return nothing(span), False
        return (_sent(one_of(span, values), request) if len(encoded) == len(choices) else None), False
    if is_collection(request.body):
        return form_of(request.body, request), True
    if request.library in _SEND_AS_IS:
        return None, False  # It sends text as it is, and what that holds is not known.
    # These libraries too send text as it is, so an empty string is no body.
    values = [choice for choice in choices if string(choice) != ""]
    if not values:
        return nothing(span), False
    body = _sent(request.body if len(values) == len(choices) else one_of(span, values), request)
    return (None if body and normalize(body.writes).kinds == {"string"} else body), request.is_form


def with_one_encoding(request: Request) -> Request:
    """In `data instanceof FormData ? data : JSON.stringify(data)`, what is passed decides the arm."""
    choices = alternatives(request.body)
    encoders = {choice: call_of(choice, *ENCODERS) for choice in choices}
    inputs = {choice: alternatives(site.argument(0)) for choice, site in encoders.items() if site}
    raw = [choice for choice in choices if any(choice in values for values in inputs.values())]
    raw = [choice for choice in raw if not is_blank(choice)]
    # Only its type shows that a parameter is a form.
    if not raw or any(
        is_collection(value) and not call_of(value, *COLLECTIONS) for value in _encoded(request)
    ):
        return request
    is_ready = [bool(encoders[choice]) or is_collection(choice) for choice in raw]
    if all(is_ready):
        kept = [choice for choice in choices if set(raw).isdisjoint(inputs.get(choice, ()))]
    else:
        kept = [choice for choice in choices if any(is_ready) or choice not in raw]
    return replace(request, body=one_of(request.site.span, kept))


def encoded_value(request: Request) -> Origin | None:
    """The value that becomes the body, if that is JSON."""
    if encoded := _encoded(request):
        values = [value for value in encoded if value]
        return one_of(request.site.span, values) if values else None
    return None if request.library in _SEND_AS_IS else request.body


def _encoded(request: Request) -> list[Origin | None]:
    """What is given to an encoder, in each choice of the body that is made by one."""
    encoders = (call_of(choice, *ENCODERS) for choice in alternatives(request.body))
    return [_given_to(encoder) for encoder in encoders if encoder]


def _given_to(encoder: Site) -> Origin | None:
    """A replacer may leave any key out."""
    replacer = encoder.argument(1) if is_from(encoder.callee, "JSON.stringify") else None
    return Unknown(encoder.span, "it has a replacer") if given(replacer) else encoder.argument(0)


def as_sent(passed: Shape | None, request: Request) -> Shape | None:
    value = encoded_value(request)
    if value and _is_dispatched(value, request):
        return None
    records = normalize(passed).shapes(Object) if passed else []
    known = [found.writes for record in records if (found := _settled(inferred("", record), request))]
    return union(known[0].span, *known) if known else None


def _sent(value: Origin, request: Request) -> Declaration | None:
    declared = None if _is_dispatched(value, request) else _as_passed(value)
    if declared and declared.notation is INFERRED:
        shape = as_edited(declared.writes, value, request.site)
        declared = None if is_open(shape) else inferred("", shape)
    return _settled(declared, request)


def _is_dispatched(body: Origin, request: Request) -> bool:
    """A wrapper, or a branch that the call stands in, may send only some members of a union to this path."""
    members = {member.span for member in normalize(shape_of(body)).shapes(Object)}
    if len(members) < 2:
        return False
    wrappers = [frame for frame in request.site.frame.callers() if isinstance(frame.arguments, Site)]
    if any(all(map(wrapper.code.span.holds, members)) for wrapper in wrappers):
        return True
    sites = (request.site, *(wrapper.arguments for wrapper in wrappers))
    return any(_stands_in_a_case(site, body) for site in sites if isinstance(site, Site))


def _stands_in_a_case(site: Site, body: Origin) -> bool:
    """A test on its way compares with a word, or asks a function about the body."""
    for test, _ in tests_before(site.form, site.frame.code):
        for node in form.walk(test):
            if isinstance(node, form.Constant) and node.span.text.startswith(("'", '"')):
                return True
            if isinstance(node, form.Call) and body in site.frame.site(node).positional:
                return True
    return False


def _settled(declared: Declaration | None, request: Request) -> Declaration | None:
    """A blank that a field or a variable starts out with says nothing of what it holds by now."""
    texts = (frame.code.span.text for frame in request.site.frame.callers() if frame.parent)
    deleted = {name for text in texts for name in _DELETED.findall(text)}
    if declared and any(
        deleted & record.fields.keys() for record in normalize(declared.writes).shapes(Object)
    ):
        return None
    records = normalize(declared.writes).shapes(Object) if declared and declared.notation is INFERRED else []
    if declared is None or len(records) != 1:
        return declared
    record = records[0]
    if not record.fields and record.extra is None and not _is_near(record.span, request):
        return None
    fields = {
        name: replace(field, shape=Anything(field.span)) if _is_initial(field, record, request) else field
        for name, field in record.fields.items()
    }
    return inferred("", replace(record, fields=fields))


def _as_passed(value: Origin) -> Declaration | None:
    """What a caller passes says more than the type of the wrapper's parameter that takes it."""
    if isinstance(value, Typed) and isinstance(value.type.frame.arguments, Site):
        function = value.type.frame.code
        if any(known.annotation is value.type.annotation for known in getattr(function, "parameters", ())):
            return _as_passed(value.value) or sent(value)
    return sent(value)


def _is_initial(field: Field, record: Object, request: Request) -> bool:
    """Beside a spread whose keys are not known, a blank is a default for those to replace."""
    shapes = [choice.shape for choice in normalize(field.shape).options]
    return all(
        _is_empty(shape) and (record.extra is not None or not _is_near(shape.span, request))
        for shape in shapes
    )


def _is_empty(shape: Shape) -> bool:
    if isinstance(shape, Object):
        return not shape.fields and shape.extra is None
    return isinstance(shape, Const) and not shape.value


def _is_near(span: Span, request: Request) -> bool:
    """Whether it is written in one of the functions on the way to the request."""
    codes = (frame.code.span for frame in request.site.frame.callers())
    return any(code.source is span.source and code.start <= span.start < code.end for code in codes)
