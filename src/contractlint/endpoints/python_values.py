"""The shapes of values that Python's libraries make: models, their dumps, and the data of serializers."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.endpoints.payloads import record_shape, same_list, shape_of, with_known_parts
from contractlint.endpoints.python_changes import with_later_keys
from contractlint.endpoints.selected_rows import selected_in_python
from contractlint.endpoints.stored_values import stored_shape
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.classes import find_member, member_of, own_classes
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.orms import queried_model
from contractlint.evaluate.origins.queries import closures, constant_strings, is_from, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Instance,
    Items,
    Origin,
    Record,
    Result,
    Site,
    Typed,
    alternatives,
    items_of,
)
from contractlint.notations.databases.queries import (
    column_declared_by,
    column_in_python,
    row_in_python,
    rows_in_python,
)
from contractlint.notations.databases.rows import without_null
from contractlint.notations.django.instances import serializer_made
from contractlint.notations.marshmallow import used_schema
from contractlint.notations.python.stated import read_class
from contractlint.notations.stated import declaration_of
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Array, Field, Foreign, Number, Object, Shape, String, union
from contractlint.shapes.normal import normalize
from contractlint.shapes.rewriting import _rewrite, without_nulls

PARSERS = frozenset({"model_validate", "model_validate_json", "parse_obj", "parse_raw", "from_orm"})
_DUMPS = frozenset({"model_dump", "dict"})
_ENCODERS = ("fastapi.encoders.jsonable_encoder", "dataclasses.asdict", "msgspec.to_builtins")
_GIVE_NUMBERS = ("builtins.int", "builtins.float", "builtins.len")
_TEXT_METHODS = frozenset({"isoformat", "strftime"})


class Shaped(Origin, eq=False):
    """A value that a framework makes, of which only the shape is known."""

    stated: Shape


def shape_of_value(origin: Origin) -> Shape | None:
    match origin:
        case Shaped():
            return origin.stated
        case Typed():
            stated = declaration_of(origin.type)
            return Anything(origin.span) if stated and _holds_plain_class(stated.writes) else None
        case Result(site=site) if is_from(site.callee, "collections.OrderedDict"):
            return with_later_keys(_of_pairs(site) or Anything(site.span), origin, site.frame)
        case Result(site=site) if is_from(site.callee, "builtins.sorted", "builtins.reversed"):
            listed = same_list(site.argument(0))
            return listed and with_later_keys(listed, origin, site.frame)
        case Result(site=site) if is_from(site.callee, "builtins.filter"):
            listed = same_list(site.argument(1))
            return listed and with_later_keys(_without_null_items(listed), origin, site.frame)
        case Result(site=site) if stored := stored_shape(site):
            return stored
        case Record():
            return with_later_keys(record_shape(origin, partial(_part_of, origin)), origin, origin.frame)
        case Attribute(name="data") if serializer := serializer_made(origin.owner):
            made = _maker(origin)
            return with_later_keys(serializer.writes, origin, made.frame) if made else serializer.writes
        case Attribute():
            return column_in_python(origin) or _of_attribute(origin)
        case Instance(of=Class() as named, site=Site(frame=frame)) if row := row_in_python(named, frame):
            return row
        case Instance(of=Class()):
            model = model_of(origin.of)
            return with_known_parts(model.writes, partial(_given_to_model, origin)) if model else None
        case Result(site=site) if is_from(site.callee, *_GIVE_NUMBERS):
            return Number(origin.span)
        case Result(site=site) if column := column_declared_by(site):
            return column
        case Result(site=site):
            if is_from(site.callee, *_ENCODERS) and (given := site.argument(0)):
                return with_later_keys(dumped(shape_of(given), site, by_alias=True), origin, site.frame)
            match alternatives(site.callee):
                case [Attribute() as method]:
                    shape = _method_result(method, site) or rows_in_python(origin)
                    return with_later_keys(shape, origin, site.frame) if shape else None
    return None


def model_of(origin: Origin | None) -> Declaration | None:
    """What a class declares, unless it is a plain one."""
    match alternatives(origin):
        case [Class() as named]:
            with suppress(InputError):
                found = read_class(named)
                return None if found is None or isinstance(found.writes, Foreign) else found
    return None


def dumped(shape: Shape, site: Site, *, by_alias: bool, prefix: str = "") -> Shape:
    """A model as a call with Pydantic's options for dumping writes it. FastAPI gives their names a prefix."""

    def is_on(option: str, default: bool = False) -> bool | None:
        given = site.keyword(prefix + option)
        return truth_of(given) if given else default

    uses_aliases = is_on("by_alias", by_alias)
    if uses_aliases is None:
        return Anything(site.span)
    if not uses_aliases:
        shape = with_fields(shape, _under_own_name)
    if is_on("exclude_none") is not False:
        shape = without_nulls(shape)
    if any(is_on(name) is not False for name in ("exclude_unset", "exclude_defaults")):
        shape = with_fields(shape, _left_out_if_unset)
    if any(site.keyword(prefix + name) for name in ("include", "exclude")):
        shape = _selected(shape, site, prefix)
    return shape


def with_fields(shape: Shape, change: Callable[[Field], Field]) -> Shape:
    return _rewrite(shape, change, lambda code: code, str)


def _method_result(method: Attribute, site: Site) -> Shape | None:
    if method.name in _TEXT_METHODS:
        return String(site.span)
    if method.name == "to_representation" and (serializer := serializer_made(method.owner)):
        return serializer.writes
    if method.name in ("dump", "jsonify") and (schema := used_schema(method.owner, site)):
        return schema.writes
    if method.name in PARSERS:
        model = model_of(method.owner)
        return model.writes if model else None
    if row := queried_model(method.owner):
        if method.name == "values":
            return _columns(site)
        own = closures(member_of(instance_of(row), method.name, site.span))
        return shape_of(result_of(own[0], site, site.frame)) if own else None
    if method.name == "get" and (key := string(site.argument(0))):
        return _always_at(method.owner, key)
    if method.name in _DUMPS:
        return dumped(shape_of(method.owner), site, by_alias=False)
    return shape_of(method.owner) if method.name == "model_copy" else None


def _part_of(record: Record, part: Origin) -> Shape:
    row = selected_in_python(part) if part in contents_of(record).others else None
    return row or shape_of(part)


def _always_at(table: Origin, key: str) -> Shape | None:
    """What `get` gives of a dictionary that is sure to have the key."""
    match [option.shape for option in normalize(shape_of(table)).options]:
        case [Object(fields=fields)] if key in fields and not fields[key].optional:
            return fields[key].shape
    return None


def _given_to_model(made: Instance, field: Field) -> Origin | None:
    """The keyword for a field, unless the model's own code or a later statement may change its value."""
    name = field.span.text
    if made.site is None or not isinstance(made.of, Class):
        return None
    has_code = any(one.kind == "function" for owner in own_classes(made.of) for one in owner.form.definitions)
    uses = (read for frame in made.site.frame.callers() for read in flow_of(frame.code).reads)
    writes = (write.target for frame in made.site.frame.callers() for write in flow_of(frame.code).writes)
    is_touched = any(node.span.text.endswith(f".{name}") for node in chain(uses, writes))
    return None if has_code or is_touched else made.site.keyword(name)


def _without_null_items(listed: Shape) -> Shape:
    items = (without_null(one.items) for one in normalize(listed).shapes(Array))
    return Array(listed.span, union(listed.span, *items))


def _of_attribute(attribute: Attribute) -> Shape | None:
    """The value of an enum's member, or a property of a row."""
    if attribute.name == "value" and normalize(shape := shape_of(attribute.owner)).is_enumeration:
        return without_null(shape)
    row = queried_model(attribute.owner)
    found = find_member(row, attribute.name) if row else None
    if row and found and getattr(found[1].form, "getter", False):
        value = member_of(instance_of(row), attribute.name, attribute.span)
        return shape_of(value) if value else None
    return None


def _holds_plain_class(shape: Shape, depth: int = 0) -> bool:
    """What is sent for such an instance, as of an ORM's model, is not stated anywhere."""
    normal = normalize(shape)
    inner = [array.items for array in normal.shapes(Array)]
    inner += [record.extra for record in normal.shapes(Object) if record.extra and not record.fields]
    return any(foreign.wire is None for foreign in normal.foreign) or (
        depth < 3 and any(_holds_plain_class(part, depth + 1) for part in inner)
    )


def _columns(site: Site) -> Shape | None:
    """The rows that Django's `values("id", "name")` gives."""
    listed = [(string(given), given.span) for given in site.positional]
    if not listed or site.form.keywords or not all(name for name, _ in listed):
        return None
    return Array(
        site.span, Object(site.span, {name: Field(name, at, Anything(at)) for name, at in listed if name})
    )


def _of_pairs(site: Site) -> Shape | None:
    given = site.argument(0)
    fields: dict[str, Field] = {}
    for pair in items_of(given) if given and not site.form.keywords else ():
        match pair:
            case Items(items=[key, value]) if name := string(key):
                fields[name] = Field(name, key.span, shape_of(value))
            case _:
                return None
    return Object(site.span, fields) if fields else None


def _under_own_name(field: Field) -> Field:
    return replace(field, name=field.span.text) if field.span.text.isidentifier() else field


def _left_out_if_unset(field: Field) -> Field:
    may_be_unset = field.default is not None or None in normalize(field.shape).literals
    return replace(field, optional=True) if may_be_unset else field


def _selected(shape: Shape, site: Site, prefix: str) -> Shape:
    """With `include` or `exclude`. Where they are more than lists of names, any field may be absent."""
    include, exclude = (_names_in(site.keyword(prefix + name)) for name in ("include", "exclude"))
    match [option.shape for option in normalize(shape).options]:
        case [Object() as record] if include is not None and exclude is not None:
            kept = {
                name: field
                for name, field in record.fields.items()
                if field.span.text not in exclude and (not include or field.span.text in include)
            }
            return replace(record, fields=kept)
    return with_fields(shape, lambda field: replace(field, optional=True))


def _names_in(given: Origin | None) -> list[str] | None:
    return constant_strings(given) if given else []


def _maker(origin: Origin) -> Site | None:
    owners = alternatives(origin.owner) if isinstance(origin, Attribute) else []
    return next((owner.site for owner in owners if isinstance(owner, Instance | Result)), None)
