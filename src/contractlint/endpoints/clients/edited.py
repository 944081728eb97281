"""What is still known of an object literal once other code has edited it."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.endpoints.clients.edits import Edit, edits_of
from contractlint.endpoints.clients.enumerating import object_with_key
from contractlint.endpoints.payloads import informative
from contractlint.evaluate.origins.queries import records
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import Origin, Record, Site, Typed, layers
from contractlint.ir import form
from contractlint.shapes.model import Anything, Field, Object, Shape, union
from contractlint.shapes.normal import normalize

_MAX_DEPTH = 2


def as_edited(shape: Shape, value: Origin, request: Site, callers: tuple[Site, ...] = ()) -> Shape:
    """`shape` is that of `value` as it is written. A stated type allows for the edits already."""
    is_typed = any(isinstance(layer, Typed) and informative(layer.type) for layer in layers(value))
    edited = [] if is_typed else list(_edited_keys(value, request, callers, 0))
    if not edited:
        return shape
    fields = [field for field in edited if field]
    if len(fields) < len(edited):
        return Anything(shape.span)
    options = (option.shape for option in normalize(shape).options)
    return union(shape.span, *(_with(fields, one) if isinstance(one, Object) else one for one in options))


def _with(edited: list[Field], record: Object) -> Object:
    fields = dict(record.fields)
    for field in edited:
        known = fields.get(field.name, field)
        fields[field.name] = replace(known, shape=field.shape, optional=known.optional or field.optional)
    return replace(record, fields=fields)


def _edited_keys(
    value: Origin, request: Site, callers: tuple[Site, ...], depth: int
) -> Iterator[Field | None]:
    """Each with nothing known of its value. None stands for any key."""
    for record in records(value) if depth <= _MAX_DEPTH else ():
        for edit in unread_edits(record, request, callers):
            yield from _keys_of(edit, record)
        for part in record.form.parts:
            if isinstance(part, form.Spread):
                yield from _edited_keys(record.frame.trace(part.value), request, callers, depth + 1)
        for name, entry in contents_of(record).entries.items():
            if any(True for _ in _edited_keys(entry.value, request, callers, depth + 1)):
                yield Field(name, entry.span, Anything(entry.span))


def unread_edits(record: Record, request: Site, callers: tuple[Site, ...] = ()) -> list[Edit]:
    """Without those that are among its contents: what is put under its own name, where it is made."""
    edits = edits_of(record.form, record.frame, request, callers)
    return [edit for edit in edits if not _is_counted(edit, record)]


def _is_counted(edit: Edit, record: Record) -> bool:
    is_at_home = edit.frame.code is record.frame.code or edit.frame.parent is None
    match edit.node:
        case form.Assign(target=form.Member(target=owner)) | form.Call(callee=form.Member(target=owner)):
            return is_at_home and edit.key is not None and isinstance(owner, form.Name)
    return False


def _keys_of(edit: Edit, record: Record) -> Iterator[Field | None]:
    entries, is_deleted = contents_of(record).entries, isinstance(edit.node, form.Operation)
    if edit.key is None or isinstance(edit.node, form.Call):
        yield None
    elif edit.name is not None:
        if not is_deleted or edit.name in entries:
            is_optional = is_deleted or edit.name not in entries
            yield Field(edit.name, edit.key.span, Anything(edit.key.span), is_optional)
    elif is_deleted or record in records(object_with_key(edit.frame.trace(edit.key))):
        # Code that goes through the keys, to trim the values or to drop the blank ones, adds none.
        yield from (Field(name, one.span, Anything(one.span), is_deleted) for name, one in entries.items())
    else:
        yield None
