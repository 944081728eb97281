"""What a serializer does to the dict of a model's fields. None stands for a shape that is not known."""

from collections.abc import Callable, Sequence

from msgspec import structs

from contractlint.core.source import Span
from contractlint.shapes.model import Const, Field, Object, Shape, Union, Unknown
from contractlint.shapes.normal import is_null, normalize


def with_key(holder: Shape | None, key: str | None, value: Shape | None, span: Span) -> Object | None:
    if not isinstance(holder, Object) or key is None:
        return None
    shape = value or Unknown(span, f"what is written as `{key}` is computed by code that is not understood")
    field = Field(key, span, shape, named_explicitly=True)
    return structs.replace(holder, fields=holder.fields | {key: field})


def without(holder: Shape | None, key: str | None) -> Object | None:
    if not isinstance(holder, Object) or key is None:
        return None
    return only(holder, lambda name: name != key)


def only(holder: Object, is_kept: Callable[[str], bool]) -> Object:
    return structs.replace(holder, fields={name: f for name, f in holder.fields.items() if is_kept(name)})


def updated(holder: Shape | None, other: Shape | None) -> Object | None:
    if not isinstance(holder, Object) or not isinstance(other, Object):
        return None
    return structs.replace(holder, fields=holder.fields | other.fields, extra=holder.extra or other.extra)


def merged(versions: Sequence[Object]) -> Object:
    """One dict for several paths through the code. A key that some paths lack is optional."""
    fields = {}
    for name in dict.fromkeys(name for version in versions for name in version.fields):
        present = [version.fields[name] for version in versions if name in version.fields]
        shapes = tuple(dict.fromkeys(field.shape for field in present))
        fields[name] = structs.replace(
            present[0],
            shape=shapes[0] if len(shapes) == 1 else Union(present[0].span, shapes),
            optional=len(present) < len(versions) or any(field.optional for field in present),
        )
    return structs.replace(versions[0], fields=fields)


def is_nullable(shape: Shape) -> bool:
    """Without building the classes that it names, which are never null."""
    if isinstance(shape, Union):
        return any(map(is_nullable, shape.members))
    base = getattr(shape, "base", None)
    return is_nullable(base) if base else isinstance(shape, Const) and shape.value is None


def not_null(shape: Shape) -> Shape:
    normal = normalize(shape)
    rest = tuple(option.as_shape() for option in normal.options if not is_null(option.shape))
    if len(rest) == len(normal.options):
        return shape
    return rest[0] if len(rest) == 1 else Union(normal.span, rest)


def each_field(holder: Object, change: Callable[[Field], Field]) -> Object:
    return structs.replace(holder, fields={name: change(field) for name, field in holder.fields.items()})
