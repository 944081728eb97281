"""What a field or a model is written as, once the user's serializers have had it."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from msgspec import Struct, structs

from contractlint.ir.form import (
    Call,
    Form,
    ListOf,
)
from contractlint.languages.python.idioms import (
    arguments_of,
    is_super_call,
    name_in,
)
from contractlint.languages.python.lowering_types import written_as
from contractlint.notations.python.annotations import term_of, unalias
from contractlint.notations.python.classes import try_class
from contractlint.notations.python.custom_code import dicts
from contractlint.notations.python.custom_code.conversions import converted
from contractlint.notations.python.custom_code.dump_options import LEAVE_OUT_DEFAULTS, dump_options
from contractlint.notations.python.custom_code.functions import Function, function_of
from contractlint.notations.python.custom_code.hooks import returned_term
from contractlint.notations.python.custom_code.result_expressions import (
    ExpressionShapes,
    Surroundings,
    either,
)
from contractlint.notations.python.custom_code.results import result_shape
from contractlint.notations.python.enums import members_of
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.settings import Hook
from contractlint.notations.python.table import DUMP_METHODS
from contractlint.notations.python.terms import NONE, Declared, Named, Term, UnionOf, is_named, walk
from contractlint.shapes.model import Const, Field, Lazy, Object, Shape, Unchecked, Union, nullable
from contractlint.shapes.normal import normalize
from contractlint.shapes.rewriting import without_nulls

WritesOf = Callable[[Term], Shape]
_HARMLESS_OPTIONS = (
    *("mode", "indent", "warnings", "context", "round_trip"),
    *("encoder", "fallback", "ensure_ascii"),
)


class Model(Struct, frozen=True):
    """What a serializer sees of the model that it is a method of."""

    writes_of: WritesOf
    written: Mapping[str, Field] = {}
    """Its fields by their Python names, also those that are excluded."""
    defaulted: frozenset[str] = frozenset()
    """The wire names of those that have a default."""

    def surroundings(self) -> Surroundings:
        return Surroundings(
            self._promised,
            lambda name: getattr(self.written.get(name), "shape", None),
            defaulted=self.defaulted,
        )

    def _promised(self, function: Function) -> Shape | None:
        result = function.node.result
        return self.stated(term_of(Expression(function.scope, written_as(result)), {})) if result else None

    def stated(self, term: Term | None) -> Shape | None:
        """A return type, unless it leaves open what is returned."""
        if term is None:
            return None
        for part in walk(unalias(term)):
            is_bare = is_named(part, "builtins.dict", "builtins.list") and not part.arguments
            if is_bare or is_named(part, "typing.Any"):
                return None
        return self.writes_of(term)


def serialized_field(declared: Shape, hook: Hook, term: Term, model: Model) -> Shape:
    def build() -> Shape:
        value = dicts.not_null(declared)
        written = _field_result(value, hook, term, model) or _as_promised(value, hook, model)
        if written is None:
            return _not_understood(declared, hook)
        if value is declared:
            return written
        skips_none = "unless-none" in hook.at.span.text
        null = Const(declared.span, None)
        of_null = null if skips_none else _field_result(null, hook, term, model, is_none=True)
        return Union(written.span, (written, of_null)) if of_null else nullable(written)

    return Lazy(declared.span, build)


def after_validator(declared: Shape, hook: Hook, term: Term, model: Model) -> Shape:
    """What it returns is written as it is. It is taken to have the field's type unless it plainly has not."""

    def build() -> Shape:
        value = dicts.not_null(declared)
        result = _field_result(value, hook, term, model)
        is_listed = normalize(value).is_enumeration and result and normalize(result).is_enumeration
        if result is None or not (is_listed or _is_another_kind(result, declared)):
            return declared
        return result if value is declared else nullable(result)

    return Lazy(declared.span, build)


def after_assignment(declared: Shape, function: Function, value: Form, model: Model) -> Shape:
    """What a field is written as after `self.field = value` in a validator of the model."""

    def build() -> Shape:
        result = ExpressionShapes(function, model.surroundings(), lambda *_: None).shape(value, {})
        is_new = result is not None and _is_another_kind(result, declared)
        return Union(declared.span, (declared, result)) if result and is_new else declared

    return Lazy(declared.span, build)


def serialized_model(declared: Shape, hook: Hook, model: Model) -> Shape:
    """What a model serializer writes, or a method that overrides the one that dumps the model."""

    def build() -> Shape:
        function = function_of(hook.function)
        if function is None:
            return _not_understood(declared, hook)
        around = structs.replace(model.surroundings(), library_call=partial(_dumped, declared, hook, model))
        result = result_shape(function, {}, around)
        if isinstance(result, Object) and hook.mode == "dump" and "exclude_none" in dump_options(function):
            return without_nulls(result)
        term = returned_term(hook) if hook.mode != "dump" else None
        # A type that names a model may well name this one, which is still being built.
        is_plain = term is not None and not any(is_named(part, "builtins.dict") for part in walk(term))
        is_own = (
            isinstance(term, Declared) and function.owner and term.definition is function.owner.definition
        )
        promised = model.stated(term) if is_plain and not is_own and not result else None
        return result or promised or _not_understood(declared, hook)

    return Lazy(declared.span, build)


def _field_result(
    value: Shape, hook: Hook, term: Term, model: Model, *, is_none: bool = False
) -> Shape | None:
    function = function_of(hook.function)
    if function is None:
        name = hook.function.library_name() if isinstance(hook.function, Expression) else ""
        is_method = name.startswith("datetime.") or hook.function.span.text.startswith("str.")
        return (
            None
            if is_none
            else converted(name.partition(".")[2] if is_method else name, value, [], hook.at.span)
        )
    subject, handler, *_ = (*function.parameters, "", "")

    def handled(_: Function, call: Call) -> Shape | None:
        parts = [name_in(call.callee), *(name_in(argument.value) for argument in arguments_of(call))]
        return value if hook.is_wrap and parts == [handler, subject] else None

    class_name, member_names = ("", None) if is_none else _class_of_value(term)
    around = structs.replace(
        model.surroundings(),
        library_call=handled,
        value=value,
        class_name=class_name,
        member_names=member_names,
    )
    return result_shape(function, {subject: value}, around)


def _class_of_value(term: Term) -> tuple[str, Shape | None]:
    term = unalias(term)
    if isinstance(term, UnionOf):
        others = [member for member in term.arguments if not is_named(member, NONE)]
        return _class_of_value(others[0]) if len(others) == 1 else ("", None)
    if not isinstance(term, Declared):
        return term.name.rpartition(".")[2] if isinstance(term, Named) else "", None
    declared = try_class(term.definition)
    members = members_of(declared) if declared and declared.is_enum else {}
    names = [Const(shape.span, name) if name else None for name, shape in members.items()]
    return term.definition.name, either(names)


def _as_promised(declared: Shape, hook: Hook, model: Model) -> Shape | None:
    """A return type of `str` does not say which of an enum's values, or which form of a date, is written."""
    promised = model.stated(returned_term(hook))
    if promised is None:
        return None
    promised = dicts.not_null(promised) if "unless-none" in hook.at.span.text else promised
    is_vaguer = normalize(declared).is_enumeration and not normalize(promised).is_enumeration
    return None if is_vaguer and not _is_another_kind(promised, declared) else promised


def _is_another_kind(result: Shape, declared: Shape) -> bool:
    kinds = normalize(declared).kinds
    return None not in kinds and bool(normalize(result).kinds - kinds - {None})


def _not_understood(declared: Shape, hook: Hook) -> Shape:
    name = re.sub(r"\s+", " ", hook.function.span.text)[:40]
    reason = f"what the serializer `{name}` writes is not understood"
    return Unchecked(hook.function.span, declared, "transform", reason=reason)


def _dumped(declared: Shape, hook: Hook, model: Model, function: Function, call: Call) -> Shape | None:
    """What the library itself writes, as the handler or the overridden method gives it."""
    if hook.is_wrap and name_in(call.callee) in function.parameters[:1]:
        return declared.force() if isinstance(declared, Lazy) else declared
    if not is_super_call(call, *DUMP_METHODS):
        return None
    written: Shape | None = declared.force() if isinstance(declared, Lazy) else declared
    for name, value in dump_options(function).items():
        written = _with_option(written, name, value, model) if isinstance(written, Object) else None
    return written


def _with_option(written: Object, name: str, value: Expression | None, model: Model) -> Shape | None:
    if name in (*_HARMLESS_OPTIONS, "exclude_none"):
        return written
    if name == "by_alias" and value:
        is_renamed = any(python_name != field.name for python_name, field in model.written.items())
        return None if value.span.text != "True" and is_renamed else written
    if name in LEAVE_OUT_DEFAULTS:
        return dicts.each_field(
            written,
            lambda field: structs.replace(field, optional=field.optional or field.name in model.defaulted),
        )
    return _selected(written, name, value, model)


def _selected(written: Object, name: str, value: Expression | None, model: Model) -> Shape | None:
    if name in ("exclude", "include") and value and isinstance(value.node, ListOf) and not value.is_tuple:
        named = [model.written.get(element.text()) for element in value.elements()]
        keys = {field.name for field in named if field}
        return dicts.only(written, lambda key: (key in keys) == (name == "include"))
    return None
