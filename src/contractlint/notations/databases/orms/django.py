"""Django's models, as rows."""

from functools import partial

from msgspec.structs import replace

from contractlint.evaluate.origins.classes import attributes, find_member, member_of, own_classes
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import class_of, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Class, Origin
from contractlint.evaluate.origins.values import Unknown as UnknownOrigin
from contractlint.notations.databases.orms.arguments import not_known
from contractlint.notations.databases.orms.django_fields import field_shape, key_shape, stored_shape
from contractlint.notations.databases.orms.django_lookup import (
    app_label,
    inherited_fields,
    is_model,
    is_to_many,
    migrated_fields,
    related_model,
    unread_bases,
)
from contractlint.notations.databases.rows import (
    Column,
    Table,
    computed_default,
    database_notation,
    unknown_in,
)
from contractlint.notations.django.models import ModelField, has_composite_key, read_model
from contractlint.shapes.model import Lazy, String, Unchecked, Unknown

DJANGO = database_notation("Django")


def read_table(origin: Origin) -> Table | None:
    if not isinstance(origin, Class) or not origin.form.bases or not is_model(origin):
        return None
    model = read_model(origin)
    span = origin.name_span
    table = Table(origin.form.name, span, DJANGO, stored_name=_stored_name(origin))
    table.is_abstract = _is_set(origin, "abstract") or _is_set(origin, "proxy")
    inherited = inherited_fields(origin)
    if unread := unread_bases(origin):
        table.gap = Unknown(span, f"the base class `{unread[0].span.text}` is not read, and may add fields")
    elif unclear := [entry for entry, value in attributes(origin) if isinstance(value, UnknownOrigin)]:
        table.gap = not_known(unclear[0].span, "the value of")
    elif adding := [field for field in model.fields.values() if _adds_fields(origin, field)]:
        table.gap = not_known(adding[0].options.span, "what else is added to the model by")
    has_key = model.primary_key or has_composite_key(origin) or any(one.is_key for one in inherited.values())
    if not unread and not has_key:
        table.columns["id"] = Column("id", span, key_shape(origin, span), default=computed_default(span))
    # A subclass drops an inherited field by setting it to None.
    table.columns |= {
        name: field.column(name, span) for name, field in inherited.items() if not find_member(origin, name)
    }
    fields = (field for field in model.fields.values() if not (field.call and is_to_many(field.call)))
    table.columns |= {field.name: _completed(origin, field) for field in fields}
    for field in model.fields.values():
        if field.call and field.call.is_from("djmoney."):
            currency = _currency(field)
            table.columns.setdefault(currency.name, currency)
    if table.gap:
        _fill_gap(table, origin, table.gap)
    _link_to_parent(table, origin)
    return table


def _adds_fields(owner: Class, field: ModelField) -> bool:
    """Of a library's field, the migrations show it: they have a further one that is named after it."""
    if field.call and not field.call.is_from("django."):
        further = (migrated_fields(owner) or {}).keys() - read_model(owner).fields.keys()
        if any(f"_{field.name}_" in f"_{name}_" for name in further):
            return True
    named = field.call.own_class if field.call else None
    hook = find_member(named, "contribute_to_class") if named else None
    return hook is not None and "add_to_class" in map(callee_name, flow_of(hook[1].form).calls)


def _fill_gap(table: Table, named: Class, gap: Unknown) -> None:
    """The migrations list the fields that unread code adds, unless it is a model with a table of its own."""
    migrated = migrated_fields(named)
    if migrated is None:
        return
    links = (field.call for field in migrated.values() if field.call and field.options.flag("parent_link"))
    if all(isinstance(related_model(named, link.site), Class) for link in links):
        added = (field for name, field in migrated.items() if name not in table.columns)
        table.columns |= {field.name: _borrowed(column_of(named, field), gap) for field in added}
        # That the code adds no column beyond those of the migrations is still not checked.
        table.gap, table.stored_gap = None, gap


def _completed(owner: Class, field: ModelField) -> Column:
    """`makemigrations` ran the code that is not understood here, and wrote down what came of it."""
    column = column_of(owner, field)
    stated = column.shape

    def best() -> Column | None:
        unknown = unknown_in(stated)
        twin = (migrated_fields(owner) or {}).get(field.name) if unknown else None
        recorded = column_of(owner, twin) if twin else None
        if unknown and recorded and not unknown_in(recorded.shape):
            return replace(_borrowed(recorded, unknown), span=field.span)
        return None

    if isinstance(stated, Unknown) or (field.call and not field.call.is_from("django.")):
        # Here the migration also tells whether it may be null.
        return best() or column
    column.shape = Lazy(stated.span, lambda: found.shape if (found := best()) else stated)
    return column


def _borrowed(column: Column, cause: Unknown) -> Column:
    """It carries a warning, since it agrees with the migrations whatever the code does."""
    reason = f"{cause.reason}, so the migrations are taken at their word"
    return replace(column, shape=Unchecked(cause.span, column.shape, "refinement", reason=reason))


def _currency(amount: ModelField) -> Column:
    """The column that a `MoneyField` adds beside its own."""
    span, options = amount.span, amount.options
    name = string(options.given.get("currency_field_name")) or f"{amount.name}_currency"
    return Column(name, span, String(span), options.flag("null") is True, computed_default(span))


def _link_to_parent(table: Table, named: Class) -> None:
    """The fields of a parent that is not abstract stay in its table, to which a key leads."""
    tables = ((base, read_table(base)) for base in own_classes(named)[1:])
    base, parent = next(((base, one) for base, one in tables if one and not one.is_abstract), (None, None))
    if base is None or parent is None or table.is_abstract:
        return
    table.leave_columns_to(parent, parent.columns)
    if not any(field.options.flag("parent_link") for field in read_model(named).fields.values()):
        name, span = f"{parent.name.lower()}_ptr", table.span
        link = Column(name, span, key_shape(base, span), False, computed_default(span), f"{name}_id")
        table.columns[name] = link


def _meta(named: Class, option: str) -> Origin | None:
    """Only a `Meta` of its own counts, and only what that states itself."""
    found = find_member(named, "Meta")
    meta = class_of(member_of(named, "Meta", named.span)) if found and found[0].form is named.form else None
    stated = find_member(meta, option) if meta else None
    return member_of(meta, option, named.span) if meta and stated and stated[0].form is meta.form else None


def _is_set(named: Class, option: str) -> bool:
    value = _meta(named, option)
    return value is not None and truth_of(value) is True


def _stored_name(named: Class) -> str:
    if stated := _meta(named, "db_table"):
        return string(stated) or ""
    return f"{string(_meta(named, 'app_label')) or app_label(named)}_{named.form.name.lower()}"


def column_of(owner: Class, field: ModelField) -> Column:
    options = field.options
    is_nullable = options.flag("null", field.kind == "NullBooleanField")
    if is_nullable is None:
        return Column(field.name, field.span, not_known(options.span, "what is set by"))
    shape = Lazy(options.span, partial(field_shape, owner, field.call)) if field.call else field.shape
    column = Column(field.name, field.span, shape, is_nullable, options.default())
    column.stored_name = string(options.given.get("db_column")) or field.name + "_id" * field.is_relation
    column.stored_shape = stored_shape(field.call) if field.call else None
    is_filled_in = not field.is_editable or options.flag("blank") or "db_default" in options.given
    if column.default is None and is_filled_in and not is_nullable:
        column.default = computed_default(options.span)
    return column
