"""Puts the keys of one shape beside those of another, as `flatten` and internal tags do."""

from msgspec.structs import replace

from contractlint.errors import Unreadable
from contractlint.readers.views import forced
from contractlint.shapes.model import (
    Anything,
    Const,
    Field,
    Object,
    Shape,
    Union,
    Unknown,
    Wrapper,
    union,
)
from contractlint.source import Span

_MAX_FORMS = 4096


def flatten(own: Shape, inner: Shape, span: Span, is_writing: bool) -> Shape:
    """`span` is the field or variant that holds `inner`."""
    holders, forms = _forms(own, span), _forms(inner, span)
    if len(holders) * len(forms) > _MAX_FORMS:
        raise Unreadable(f"flattening this gives more than {_MAX_FORMS} forms", span)
    present = [form for form in forms if not _is_null(form)]
    if not is_writing and len(present) == 1 < len(forms) and isinstance(present[0], Object):
        # An `Option` whose keys do not all parse is `None`, so none of them is needed.
        optional = {name: replace(field, optional=True) for name, field in present[0].fields.items()}
        forms = [replace(present[0], fields=optional)]
    return union(own.span, *(_beside(holder, form, span) for holder in holders for form in forms))


def _forms(shape: Shape, span: Span) -> list[Shape]:
    forms: list[Shape] = []
    seen: set[Shape] = set()
    pending = [shape]
    while pending:
        form = forced(pending.pop())
        if form not in seen:
            seen.add(form)
            if isinstance(form, Union):
                pending.extend(reversed(form.members))
            elif isinstance(form, Wrapper):
                pending.append(form.base)
            else:
                forms.append(form)
    return forms or [Unknown(span, "this has no variant that can be flattened")]


def _beside(own: Shape, inner: Shape, span: Span) -> Shape:
    if _is_null(inner):
        return own
    if isinstance(inner, Const) and isinstance(inner.value, str):
        inner = Object(inner.span, {inner.value: Field(inner.value, inner.span, Const(inner.span, None))})
    elif isinstance(inner, Anything | Unknown):
        inner = Object(inner.span, extra=inner)
    if not isinstance(own, Object) or not isinstance(inner, Object):
        return Unknown(span, "serde can put only a struct, an enum or a map beside other keys")
    fields = own.fields | {name: field for name, field in inner.fields.items() if name not in own.fields}
    extra = inner.extra if isinstance(inner.extra, Unknown) else own.extra or inner.extra
    return Object(own.span, fields, extra, own.strict and extra is None)


def _is_null(shape: Shape) -> bool:
    return isinstance(shape, Const) and shape.value is None
