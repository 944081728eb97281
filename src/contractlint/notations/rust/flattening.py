"""Puts the keys of one shape beside those of another, as `flatten` and internal tags do."""

from collections import defaultdict

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.notations.views import forced, reading_null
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
from contractlint.shapes.normal import is_null, normalize

_MAX_FORMS = 4096


def flatten(own: Shape, inner: Shape, span: Span, is_writing: bool) -> Shape:
    """`span` is the field or variant that holds `inner`."""
    holders, forms = _forms(own, span), _forms(inner, span)
    if len(holders) * len(forms) > _MAX_FORMS:
        raise Unreadable(f"flattening this gives more than {_MAX_FORMS} forms", span)
    if not is_writing and len(forms) > 1 and any(map(is_null, forms)):
        forms = [_all_optional([_beside(Object(span), form, span) for form in forms], span)]
    whole = union(own.span, *(_beside(holder, form, span) for holder in holders for form in forms))
    for code in (*normalize(own).unchecked, *normalize(inner).unchecked):
        whole = replace(code, base=whole)
    return whole


def _all_optional(forms: list[Shape], span: Span) -> Shape:
    """A flattened `Option` is `None` whenever its keys do not parse, so none of them is needed."""
    rivals: dict[str, list[Field]] = defaultdict(list)
    extra = None
    for form in forms:
        if not isinstance(form, Object):
            return form
        extra = extra or form.extra
        for field in form.fields.values():
            rivals[field.name].append(field)
    fields = {}
    for name, (first, *others) in rivals.items():
        shape = union(first.span, first.shape, *(field.shape for field in others))
        fields[name] = replace(first, shape=reading_null(shape), optional=True)
    return Object(span, fields, extra)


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
    if is_null(inner):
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
