"""From the origin of a schema, be it named, inline or local to a function, to its declaration."""

from functools import cached_property, partial

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once_on, defined_by_itself
from contractlint.core.source import Span
from contractlint.evaluate import calls, values
from contractlint.evaluate.nodes import ValueNode, unwrapped
from contractlint.evaluate.origins import values as origins
from contractlint.evaluate.origins.classes import ancestors
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import library_names
from contractlint.evaluate.origins.values import Frame, Origin, Site, alternatives
from contractlint.ir import form
from contractlint.languages.typescript.modules import module
from contractlint.notations.evaluated import is_schema_literal
from contractlint.notations.typescript.constants import value_of
from contractlint.notations.typescript.libraries import packages_with_values
from contractlint.shapes.declarations import Declaration

_METHODS = frozenset({"parse", "safeParse", "parseAsync", "safeParseAsync", "spa"})
PARSING_NAMES = _METHODS | {"is", "assert", "Parse", "Check", "Assert", "Decode"}
"""The last words of the calls that `parsed_by` may know, to narrow a search."""
_CLASS_MAKERS = ("createZodDto",)


def parsed_by(site: Site) -> tuple[Declaration, Origin] | None:
    """The schema and the value of a call such as `User.parse(value)` or `v.safeParse(User, value)`."""
    schema: Origin | None
    for callee in alternatives(site.callee):
        if isinstance(callee, origins.Attribute) and callee.name in _METHODS:
            schema, given = callee.owner, site.argument(0)
        elif isinstance(callee, origins.Library) and _is_parser(callee.name):
            schema, given = site.argument(0), site.argument(1)
        else:
            continue
        if given and (declaration := schema_of(schema)):
            return declaration, given
    return None


def schema_of(origin: Origin | None, *, allows_literal: bool = False) -> Declaration | None:
    """Of Zod, Valibot or TypeBox, or of a class that is made from such a schema; None for any other value.

    `allows_literal` also takes an object literal that is a JSON Schema.
    """
    match alternatives(origin):
        case [origins.Class() as named]:
            return schema_of(_wrapped_schema(named))
        case [origins.Result() | origins.Attribute() as made]:
            pass
        case [origins.Record() as made] if allows_literal:
            pass
        case _:
            return None
    return compute_once_on(made, "schema", partial(_declared_or_none, made), lambda: None)


def _declared_or_none(made: Origin) -> Declaration | None:
    try:
        return _declared(made)
    except InputError:
        return None


def _is_parser(name: str) -> bool:
    return name.rpartition(".")[2] in PARSING_NAMES and name.startswith(packages_with_values())


def _wrapped_schema(named: origins.Class) -> Origin | None:
    for base in ancestors(named):
        if isinstance(base, origins.Result) and any(
            name.endswith(_CLASS_MAKERS) for name in library_names(base.site.callee)
        ):
            return base.site.argument(0)
    return None


def _declared(made: Origin) -> Declaration | None:
    value = unwrapped(_value(made))
    holder = _holder(made)
    name, span = (holder.name, holder.span) if holder else ("", made.span)
    if isinstance(value, values.Native):
        return value.declaration(name, span)
    if isinstance(made, origins.Record) and is_schema_literal(value):
        from contractlint.notations.json_schema.schemas import schema_declaration

        return schema_declaration(made.frame.tracer.project, name, ValueNode(value))
    return None


def _expression(origin: Origin) -> tuple[form.Form, Frame] | None:
    if isinstance(origin, origins.Result):
        return origin.site.form, origin.site.frame
    return (origin.form, origin.frame) if isinstance(origin, origins.Record | origins.Closure) else None


def _holder(origin: Origin) -> form.Definition | None:
    """The variable at the top of a file whose whole value this is."""
    node, frame = _expression(origin) or (None, None)
    definition = frame.definition if frame and frame.parent is None else None
    return definition if definition and getattr(definition.form, "value", None) is node else None


def _value(origin: Origin) -> values.Value:
    options = alternatives(origin)
    if len(options) != 1:
        return values.Unknown(origin.span, "this has several possible values")
    only = options[0]
    return compute_once_on(
        only, "evaluated", partial(_evaluated, only), lambda: values.Unknown(only.span, defined_by_itself())
    )


def _evaluated(origin: Origin) -> values.Value:
    if written := _expression(origin):
        names, holder = _NamesInFrame(*written), _holder(origin)
        if holder and names.declares(holder):
            return names.of_module(holder.name, holder.span)
        return calls.evaluate(written[0], values.Scope(names))
    match origin:
        case origins.Literal():
            return values.Scalar(origin.span, origin.value)
        case origins.Attribute():
            return calls.member(_value(origin.owner), origin.name, origin.span)
        case origins.Items() if not any(isinstance(item, origins.Element) for item in origin.items):
            return values.Sequence(origin.span, tuple(map(_value, origin.items)))
    return values.Unknown(origin.span, "this is known only at run time")


class _NamesInFrame:
    """Gives the evaluator the locals and parameters around one expression, and then its file's names."""

    def __init__(self, expression: form.Form, frame: Frame) -> None:
        self._expression, self._frame = expression, frame
        self._scope = module(frame.tracer.project, expression.span.source.path)

    @cached_property
    def _uses(self) -> dict[str, form.Name]:
        return {node.name: node for node in form.walk(self._expression) if isinstance(node, form.Name)}

    def lookup(self, name: str, span: Span) -> values.Value:
        is_local = name == "this" or any(
            name in flow_of(outer.code).binders for outer in self._frame.outward()
        )
        if is_local and name in self._uses:
            return _value(self._frame.trace(self._uses[name]))
        return self.of_module(name, span)

    def declares(self, holder: form.Definition) -> bool:
        return holder.name in self._scope.index.declared

    def of_module(self, name: str, span: Span) -> values.Value:
        try:
            binding = self._scope.lookup(name, "value")
        except InputError as error:
            return values.failed(error, span)
        return value_of(self._scope.project, binding, span) if binding else values.external(name, span)
