"""Reads a type expression as a term."""

from collections.abc import Mapping

from msgspec import structs

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import (
    Call,
    Constant,
    Name,
    Operation,
    Spread,
)
from contractlint.languages.python.idioms import (
    attribute_in,
    is_dotted_name,
    is_ellipsis,
    is_subscript,
)
from contractlint.languages.python.libraries import canonical
from contractlint.languages.python.lowering_types import subscripts, union_members, written_as
from contractlint.languages.python.modules import Definition, External
from contractlint.languages.python.scoped import MAX_HOPS
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.terms import (
    ELLIPSIS,
    NONE,
    SELF,
    Alias,
    Annotated,
    Broken,
    Declared,
    Literals,
    Named,
    Term,
    UnionOf,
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
        case Constant(value=None):
            return Named(span, name=NONE)
        case node if is_ellipsis(node):
            return Named(span, name=ELLIPSIS)
        case Name(name=name) if name in parameters:
            return parameters[name]
        case Name() | form.Member(subscript=False) | Constant(value=bool()):
            return _named(expression)
        case Constant(value=str()) as quoted:
            return _term(expression.part(expression.scope.module.forms.quoted(quoted)), parameters)
        case Operation(operator="|"):
            members = union_members(expression.node)
            return UnionOf(span, tuple(term_of(expression.part(member), parameters) for member in members))
        case form.Member():
            return _subscripted(expression, expression.node, parameters)
        case Call():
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
    is_name = is_dotted_name(value.node)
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


def _subscripted(expression: Expression, node: form.Member, parameters: Parameters) -> Term:
    span = expression.span
    head = _term(expression.part(node.target), parameters)
    name = head.name if isinstance(head, Named) else ""
    if name in _OPAQUE_ARGUMENTS:
        return head
    if not isinstance(head, Named | Declared | Alias):
        raise expression.unreadable("is not a type")
    if name == "typing.Literal":
        listed = [
            expression.part(part.value if isinstance(part, Spread) else part) for part in subscripts(node)
        ]
        return Literals(span, values=tuple(value for item in listed for value in _literals(item)))
    return _applied(head, span, _type_arguments(expression, node), parameters)


def _type_arguments(expression: Expression, node: form.Member) -> list[Expression]:
    given: list[Expression] = []
    for part in subscripts(node):
        inner = expression.part(part.value if isinstance(part, Spread) else part)
        is_spread = isinstance(part, Spread) or inner.is_tuple or inner.called_name() == "builtins.tuple"
        given += inner.elements() if is_spread else [inner]
    return given


def _applied(head: Term, span: Span, given: list[Expression], parameters: Parameters) -> Term:
    name = head.name if isinstance(head, Named) else ""
    if name == "typing.Annotated" and given:
        return Annotated(span, (term_of(given[0], parameters),), tuple(given[1:]))
    arguments = tuple(term_of(inner, parameters) for inner in given)
    if name == "typing.Optional":
        return UnionOf(span, (*arguments, Named(span, name=NONE)))
    if name == "typing.Union":
        return UnionOf(span, arguments)
    if name in _TRANSPARENT and arguments:
        return arguments[0]
    if name == "builtins.tuple" and not arguments:
        return Named(span, name="builtins.tuple[()]")
    return structs.replace(head, span=span, arguments=arguments)


def _literals(expression: Expression) -> list[Const]:
    if isinstance(expression.node, Name | form.Member) and attribute_in(expression.node) != "value":
        last = expression.followed()
        target = last.target()
        if isinstance(target, Definition) and target.kind == "type" and target.value:
            last = Expression(target.scope, target.value)
        if is_subscript(last.node) and isinstance(inner := term_of(last, {}), Literals):
            return list(inner.values)
    value = expression.constant()
    if not isinstance(value, list):
        return [Const(expression.span, value)]
    try:
        return [const for element in expression.elements() for const in _literals(element)]
    except InputError:
        return [Const(expression.span, item) for item in value]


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


def parameters_of(definition: Definition) -> dict[str, Variable]:
    """The type parameters of `class A[T]` or `type A[T] = …`."""
    found = {}
    for parameter in definition.form.type_parameters:
        choices = (parameter.default,) if parameter.default else parameter.bounds
        fallbacks = tuple(Expression(definition.scope, written_as(choice)) for choice in choices)
        found[parameter.name] = Variable(parameter.span or definition.span, (), parameter, fallbacks)
    return found


def expand(alias: Alias) -> Term:
    """One step: what the alias stands for, with its arguments put in."""
    definition = alias.definition
    assert definition.value
    value = Expression(definition.scope, definition.value)
    parameters = parameters_of(definition)
    order = [variable.identity for variable in parameters.values()]
    if (maker := value.called_name()) in ALIAS_MAKERS:
        given = value.keywords("name", ALIAS_MAKERS[maker])
        if "type_params" in given:
            order = variables_of(*(term_of(item, {}) for item in given["type_params"].elements()))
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
    for _ in range(MAX_HOPS):
        if not isinstance(term, Alias):
            break
        term = expand(term)
    return term


def may_be_none(term: Term, depth: int = 0) -> bool:
    term = unalias(term)
    if isinstance(term, UnionOf | Annotated):
        return depth < 10 and any(may_be_none(inner, depth + 1) for inner in term.arguments)
    return is_named(term, NONE, "typing.Any")
