"""Reads a type expression as a term."""

from collections.abc import Mapping

import libcst as cst
from msgspec import structs

from contractlint.core.errors import InputError, Unreadable
from contractlint.languages.python.expressions import Expression
from contractlint.languages.python.libraries import canonical
from contractlint.languages.python.modules import Definition, External, Scope
from contractlint.notations.python.terms import (
    ELLIPSIS,
    NONE,
    SELF,
    Alias,
    Annotated,
    Broken,
    Declared,
    Either,
    Literals,
    Named,
    Term,
    Variable,
    is_named,
    substitute,
    variables_of,
)
from contractlint.shapes.model import Const, unknown

Parameters = Mapping[str, Variable]

CLASS_MAKERS = frozenset(
    {
        "typing.TypedDict",
        "typing.NamedTuple",
        "pydantic.create_model",
        "enum.Enum",
        "enum.StrEnum",
        "enum.IntEnum",
    }
)
ALIAS_MAKERS = {"typing.NewType": "tp", "typing.TypeAliasType": "value"}
CONSTRAINED = {
    "pydantic.conint": "builtins.int",
    "pydantic.confloat": "builtins.float",
    "pydantic.constr": "builtins.str",
    "pydantic.conbytes": "builtins.bytes",
    "pydantic.condecimal": "decimal.Decimal",
    "pydantic.condate": "datetime.date",
    "pydantic.conlist": "builtins.list",
    "pydantic.conset": "builtins.set",
    "pydantic.confrozenset": "builtins.set",
}
_TRANSPARENT = ("pydantic.SerializeAsAny", "pydantic.SkipJsonSchema", "typing.ReadOnly")
_OPAQUE_ARGUMENTS = ("typing.Callable", "builtins.type")


def term_of(expression: Expression, parameters: Parameters) -> Term:
    """`parameters` are those in brackets after the name of the class or `type` statement around it."""
    try:
        return _term(expression, parameters)
    except InputError as error:
        return Broken(expression.span, shape=unknown(error, expression.span))


def _term(expression: Expression, parameters: Parameters) -> Term:
    span = expression.span
    match expression.node:
        case cst.Name(value="None"):
            return Named(span, name=NONE)
        case cst.Ellipsis():
            return Named(span, name=ELLIPSIS)
        case cst.Name(value=name) if name in parameters:
            return parameters[name]
        case cst.Name() | cst.Attribute():
            return _named(expression)
        case cst.SimpleString() as quoted:
            return _term(expression.part(expression.scope.module.parser.quoted(quoted)), parameters)
        case cst.BinaryOperation(operator=cst.BitOr()):
            members = []
            node: cst.BaseExpression = expression.node
            while isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.BitOr):
                members.append(node.right)
                node = node.left
            return Either(
                span, tuple(term_of(expression.part(m), parameters) for m in [node, *members[::-1]])
            )
        case cst.Subscript():
            return _subscripted(expression, expression.node, parameters)
        case cst.Call():
            return _called(expression, parameters)
    raise expression.unreadable("is not a type")


def _named(expression: Expression) -> Term:
    span = expression.span
    target = expression.scope.resolve(expression.node)
    if isinstance(target, External):
        name = canonical(target.name)
        if name == SELF:
            return Variable(span, identity=SELF)
        return Named(span, name=NONE if name == "types.NoneType" else name)
    if not isinstance(target, Definition) or target.kind == "def":
        raise expression.unreadable("is not a type")
    return structs.replace(term_for(target), span=span)


def term_for(definition: Definition) -> Term:
    span = definition.span
    if definition.kind == "class":
        return Declared(span, definition=definition)
    if definition.value is None:
        raise Unreadable(f"`{definition.name}` is not given a type as its value", span)
    value = Expression(definition.scope, definition.value)
    is_name = isinstance(value.node, cst.Name | cst.Attribute)
    if is_name and value.library_name().startswith(("typing.", "builtins.list", "builtins.dict")):
        return _named(value.followed())
    maker = value.called_name()
    if maker == "typing.TypeVar":
        keywords = value.keywords()
        stated = keywords.get("default") or keywords.get("bound")
        return Variable(
            span, identity=definition, fallbacks=(stated,) if stated else (*value.positional()[1:],)
        )
    return (Declared if maker in CLASS_MAKERS else Alias)(span, definition=definition)


def _subscripted(expression: Expression, node: cst.Subscript, parameters: Parameters) -> Term:
    span = expression.span
    head = _term(expression.part(node.value), parameters)
    name = head.name if isinstance(head, Named) else ""
    if name in _OPAQUE_ARGUMENTS:
        return head
    indexes = [element.slice for element in node.slice if isinstance(element.slice, cst.Index)]
    if len(indexes) < len(node.slice) or not isinstance(head, Named | Declared | Alias):
        raise expression.unreadable("is not a type")
    if name == "typing.Literal":
        return Literals(
            span, values=tuple(c for index in indexes for c in _literals(expression.part(index.value)))
        )
    given: list[Expression] = []
    for index in indexes:
        inner = expression.part(index.value)
        is_spread = index.star or isinstance(inner.node, cst.Tuple) or inner.called_name() == "builtins.tuple"
        given += inner.elements() if is_spread else [inner]
    if name == "typing.Annotated" and given:
        return Annotated(span, (term_of(given[0], parameters),), tuple(given[1:]))
    arguments = tuple(term_of(inner, parameters) for inner in given)
    if name == "typing.Optional":
        return Either(span, (*arguments, Named(span, name=NONE)))
    if name == "typing.Union":
        return Either(span, arguments)
    if name in _TRANSPARENT and arguments:
        return arguments[0]
    if name == "builtins.tuple" and not arguments:
        return Named(span, name="builtins.tuple[()]")
    return structs.replace(head, span=span, arguments=arguments)


def _literals(expression: Expression) -> list[Const]:
    if isinstance(expression.node, cst.Name | cst.Attribute | cst.Subscript) and not expression.is_none:
        last = expression.followed()
        target = last.target()
        if isinstance(target, Definition) and target.kind == "type" and target.value:
            last = Expression(target.scope, target.value)
        if isinstance(last.node, cst.Subscript) and isinstance(inner := term_of(last, {}), Literals):
            return list(inner.values)
    value = expression.constant()
    if not isinstance(value, list):
        return [Const(expression.span, value)]
    try:
        return [const for element in expression.elements() for const in _literals(element)]
    except InputError:
        return [Const(expression.span, each) for each in value]


def _called(expression: Expression, parameters: Parameters) -> Term:
    name = expression.called_name()
    given = expression.positional()
    if name in CONSTRAINED:
        item = expression.keywords("item_type").get("item_type")
        base = Named(expression.span, (term_of(item, parameters),) if item else (), CONSTRAINED[name])
        return Annotated(expression.span, (base,), (expression,))
    if name == "pydantic.TypeAdapter" and (config := expression.keywords().get("config")):
        raise config.unreadable("configures an adapter, which is not understood")
    if name in ("typing.ForwardRef", "pydantic.TypeAdapter") and given:
        return _term(given[0], parameters)
    if name == "builtins.type" and len(given) == 1 and given[0].is_none:
        return Named(expression.span, name=NONE)
    raise expression.unreadable("is a type that is computed when the program runs")


def parameters_of(scope: Scope, node: cst.CSTNode) -> dict[str, Variable]:
    """Those of `class A[T]` or `type A[T] = …`."""
    listed = node.type_parameters if isinstance(node, cst.ClassDef | cst.TypeAlias) else None
    found = {}
    for parameter in listed.params if listed else ():
        stated = parameter.default or getattr(parameter.param, "bound", None)
        choices = (
            [element.value for element in stated.elements] if isinstance(stated, cst.Tuple) else [stated]
        )
        fallbacks = tuple(Expression(scope, choice) for choice in choices if choice)
        found[parameter.param.name.value] = Variable(scope.span(parameter), (), parameter, fallbacks)
    return found


def expand(alias: Alias) -> Term:
    """One step: what the alias stands for, with its arguments put in."""
    definition = alias.definition
    assert definition.value
    value = Expression(definition.scope, definition.value)
    parameters = parameters_of(definition.scope, definition.node)
    order = [variable.identity for variable in parameters.values()]
    if (maker := value.called_name()) in ALIAS_MAKERS:
        given = value.keywords("name", ALIAS_MAKERS[maker])
        if "type_params" in given:
            order = variables_of(*(term_of(each, {}) for each in given["type_params"].elements()))
        value = given.get(ALIAS_MAKERS[maker], value)
    term = term_of(value, parameters)
    if not alias.arguments:
        return term
    order = order or variables_of(term)
    if not order and isinstance(term, Named | Declared | Alias) and not term.arguments:
        return structs.replace(term, arguments=alias.arguments)
    return substitute(term, dict(zip(order, alias.arguments, strict=False)))


def is_plain_alias(term: Term) -> bool:
    """An assignment, which Python sees through; a `type` statement or `NewType` is an object of its own."""
    if not isinstance(term, Alias) or term.definition.kind == "type" or term.definition.value is None:
        return False
    return Expression(term.definition.scope, term.definition.value).called_name() not in ALIAS_MAKERS


def unalias(term: Term) -> Term:
    for _ in range(50):
        if not isinstance(term, Alias):
            break
        term = expand(term)
    return term


def may_be_none(term: Term, depth: int = 0) -> bool:
    term = unalias(term)
    if isinstance(term, Either | Annotated):
        return depth < 10 and any(may_be_none(inner, depth + 1) for inner in term.arguments)
    return is_named(term, NONE, "typing.Any")
