"""The type of a value, for `typeof`.

Whether a literal keeps its type is a matter of spelling (`as const`, an annotation), so this follows the
syntax, and turns to the evaluator for what is computed.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, child_of_type, children, text
from contractlint.languages.typescript.modules import Binding, Declared, External, Scope
from contractlint.languages.typescript.statements import pattern_names, split_dotted
from contractlint.languages.typescript.type_syntax import cast_parts
from contractlint.notations.typescript.types import foreign, members, names, results
from contractlint.notations.typescript.types.algebra import union_of
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.library import KEYWORDS
from contractlint.notations.typescript.types.literals import fresh, literal, settle, template_parts, widen
from contractlint.notations.typescript.types.model import (
    AnyType,
    Builtin,
    Deferred,
    ObjectType,
    Property,
    SchemaType,
    Signature,
    head,
    known,
    members_of,
    quoted,
)
from contractlint.notations.typescript.types.operators import (
    index_value,
    indexed,
    items_of,
    property_at,
    template_of,
    tuple_of,
)
from contractlint.shapes.model import (
    Array,
    Boolean,
    Const,
    Foreign,
    Number,
    Shape,
    String,
    Tuple,
    Unknown,
    unknown,
)

_GLOBAL_FUNCTIONS = {"fetch": "Promise", "setTimeout": "Timeout", "setInterval": "Timeout"}


def type_of(context: Context, node: SyntaxNode, frozen: bool = False, expected: Shape | None = None) -> Shape:
    """`frozen` is set inside `as const`, and `expected` is the type that `satisfies` asks for."""
    parts = children(node)
    match node.type:
        case "parenthesized_expression" | "non_null_expression" | "instantiation_expression":
            return type_of(context, parts[0], frozen, expected)
        case "satisfies_expression":
            return type_of(context, parts[0], frozen, context.type(parts[1]))
        case "as_expression" | "type_assertion":
            return _cast(context, node)
        case "array":
            return _array(context, node, frozen, expected)
        case "object":
            return _object(context, node, frozen, expected)
        case "identifier" | "shorthand_property_identifier" | "member_expression" | "call_expression":
            return _reference(context, node)
        case "ternary_expression":
            branches = zip((True, False), parts[1:], strict=True)
            sides = ((results.narrowed_by(context, parts[0], holds), branch) for holds, branch in branches)
            types = (type_of(inner, branch, frozen, expected) for inner, branch in sides)
            return union_of(context.span(node), types)
    return _literal(context, node, frozen) or _operation(context, node) or foreign.evaluated(context, node)


def _literal(context: Context, node: SyntaxNode, frozen: bool) -> Shape | None:
    span = context.span(node)
    match node.type:
        case "null" | "undefined":
            return KEYWORDS[node.type](span)
        case "string" | "number" | "true" | "false":
            return fresh(literal(span, node))
        case "unary_expression" if text(node)[0] in "+-" and children(node)[0].type == "number":
            return fresh(literal(span, node))
        case "template_string" if frozen or not child_of_type(node, "template_substitution"):
            return fresh(template_of(span, template_parts(node, lambda part: type_of(context, part))))
        case "template_string":
            return String(span)
        case "regex":
            return Foreign(span, "RegExp")
        case kind if kind in results.FUNCTIONS:
            return members.signature(context, node)
    return None


def _operation(context: Context, node: SyntaxNode) -> Shape | None:
    span, parts = context.span(node), children(node)
    match node.type:
        case "subscript_expression":
            return indexed(span, type_of(context, parts[0]), type_of(context, parts[-1]))
        case "binary_expression" | "unary_expression":
            return results.operator_result(context, node)
        case "new_expression":
            return names.named_type(context, parts[0], child_in(node, "type_arguments"), span)
    return None


def _cast(context: Context, node: SyntaxNode) -> Shape:
    value, asserted = cast_parts(node)
    if asserted is None:
        return settle(type_of(context, value, frozen=True))
    return _stated(context.type(asserted), lambda: foreign.evaluated(context, value))


def binding_type(context: Context, binding: Binding, span: Span) -> Shape:
    if isinstance(binding, External):
        return foreign.third_party_type(binding, span, ())
    scope = binding if isinstance(binding, Scope) else binding.scope
    inner = context.at(scope)

    def build() -> Shape:
        return _exports(inner) if isinstance(binding, Scope) else _declared(inner, binding)

    return context.remember(("typeof", binding), lambda: Deferred(binding.span, build))


def constant_type(context: Context, path: Sequence[str], span: Span) -> Shape | None:
    """The type of a dotted name such as `Mode.Fast`; None if the checkout does not declare it."""
    found, rest = context.scope.follow(path, "value")
    return (
        property_at(binding_type(context, found, span), rest, span) if isinstance(found, Declared) else None
    )


def _reference(context: Context, node: SyntaxNode) -> Shape:
    span = context.span(node)
    start, rest = split_dotted(node)
    assert start is not None
    if text(start) in context.values:
        type_ = context.values[text(start)]
    elif start.type in ("identifier", "shorthand_property_identifier") or text(start).startswith("import("):
        found, rest = names.find(context, node, "value")
        if found is None and text(node).rpartition(".")[2] in _GLOBAL_FUNCTIONS:
            result = Builtin(span, _GLOBAL_FUNCTIONS[text(node).rpartition(".")[2]])
            parameters = Unknown(span, f"the parameters of {quoted(span)} are not known")
            return Signature(span, "function", parameters=parameters, returns=result)
        if found is None:
            hint = suggestion(text(node), context.scope.names(), 0.8)
            raise Unresolved(f"the value {quoted(span)} is neither declared nor imported here{hint}", span)
        type_ = binding_type(context, found, span)
    else:
        type_ = _call(context, start) if start.type == "call_expression" else type_of(context, start)
    return property_at(type_, rest, span)


def _declared(context: Context, declared: Declared) -> Shape:
    node, span = declared.node, declared.span
    if declared.kind == "function":
        return members.signature(context, declared.merged[0] if len(declared.merged) == 1 else node)
    if declared.kind == "enum":
        cases, wide = foreign.enum_members(context, declared), names.instance(context, declared, (), span)
        loose = {
            name: replace(member, type=fresh(member.type, wide)) for name, member in cases.properties.items()
        }
        return replace(cases, properties=loose)
    if declared.kind == "class":
        return members.class_value(context, node, names.instance(context, declared, (), span))
    keys: tuple[str, ...] | None = ()
    if declared.kind == "expression":
        context.scope.file.require_intact(node)
        type_ = type_of(context, node)
    else:
        pattern = child_in(node, "name") or node
        keys = next(keys for name, keys in pattern_names(pattern) if text(name) == declared.name)
        type_ = foreign.table_type(context, declared) or _variable(context, declared)
    if keys is None:
        computed = foreign.declared_value(context, declared)
        if isinstance(computed, SchemaType):
            return computed
        raise Unreadable(f"the type of `{declared.name}` is not known: a pattern binds it", span)
    return property_at(type_, (*keys, *declared.keys), span)


def _variable(context: Context, declared: Declared) -> Shape:
    node = declared.node
    annotation, value = child_in(node, "type"), child_in(node, "value")
    context.scope.file.require_intact(annotation or node)
    is_symbol = (
        value is not None
        and value.type == "call_expression"
        and text(value).startswith(("Symbol(", "Symbol.for("))
    )
    if is_symbol or text(annotation).endswith("unique symbol"):
        return Foreign(declared.span, f"[{declared.name}]")
    if annotation:
        return _stated(context.type(annotation), lambda: foreign.declared_value(context, declared))
    if value is None:
        return AnyType(declared.span)
    is_made_by_call = value.type == "call_expression" and text(children(node)[0]) == declared.name
    if is_made_by_call and isinstance(schema := foreign.declared_value(context, declared), SchemaType):
        return schema
    return type_of(context, value) if declared.is_constant else widen(type_of(context, value))


def _stated(stated: Shape, computed: Callable[[], Shape]) -> Shape:
    """A schema that is annotated with one of its library's own types has the type of its value."""
    top = head(stated)
    is_vague = isinstance(top, Unknown) or (isinstance(top, SchemaType) and top.is_vague)
    if is_vague and isinstance(schema := computed(), SchemaType):
        return schema
    return stated


def _call(context: Context, node: SyntaxNode) -> Shape:
    span = context.span(node)
    callee = children(node)[0]
    arguments = children(child_in(node, "arguments"))
    if result := _object_function(context, span, text(callee), arguments) or results.builtin_result(
        context, callee, arguments
    ):
        return result
    computed = foreign.evaluated(context, node)
    if isinstance(computed, SchemaType):
        return computed
    function = head(Deferred(span, lambda: type_of(context, callee)))
    if isinstance(function, Signature) and (as_identity := function.as_identity) and len(arguments) == 1:
        if explicit := children(child_in(node, "type_arguments")):
            return context.type(explicit[0])
        return type_of(context, arguments[0], as_identity.is_const, as_identity.bound)
    if (
        isinstance(function, Signature)
        and not function.is_generic
        and not isinstance(head(function.returns), Unknown)
    ):
        return foreign.with_schemas(function.returns, computed)
    return computed


def _object_function(context: Context, span: Span, name: str, arguments: list[SyntaxNode]) -> Shape | None:
    """The result of a global function that copies an object or lists its parts."""
    match name, arguments:
        case "Object.freeze", [value] if value.type == "object":
            return _object(context, value, False, ObjectType(span, {}, ((String(span), Boolean(span)),)))
        case "Object.freeze" | "Object.seal" | "structuredClone", [value]:
            return type_of(context, value)
        case "Object.keys", [_]:
            return Array(span, String(span))
        case "Object.values", [value] if isinstance(owner := head(type_of(context, value)), ObjectType):
            values = [
                *(member.type for member in owner.properties.values()),
                *(value for _, value in owner.indexes),
            ]
            return Array(span, settle(union_of(span, [*values, *filter(None, [owner.gap])])))
    return None


def _array(context: Context, node: SyntaxNode, frozen: bool, expected: Shape | None) -> Shape:
    span = context.span(node)
    wanted = _expected_part(expected, Number(span))
    elements = [
        (type_of(context, children(item)[0], frozen), "...")
        if item.type == "spread_element"
        else (_stored(context, item, frozen, wanted), "")
        for item in children(node)
    ]
    is_fixed = all(isinstance(head(type_), Tuple) for type_, mark in elements if mark)
    if frozen and is_fixed:
        return tuple_of(span, elements)
    items = [indexed(span, type_, Number(span)) if mark else type_ for type_, mark in elements]
    return Array(span, Deferred(span, lambda: union_of(span, items)) if items else AnyType(span))


def _object(context: Context, node: SyntaxNode, frozen: bool, expected: Shape | None) -> Shape:
    properties: dict[str, Property] = {}
    gap = None
    for entry in children(node):
        try:
            if entry.type == "spread_element":
                spread = known(type_of(context, children(entry)[0], frozen))
                if not isinstance(spread, ObjectType) or spread.indexes:
                    raise Unreadable(
                        f"the keys of {quoted(context.span(entry))} are not known", context.span(entry)
                    )
                properties |= {
                    name: member
                    for name, member in spread.properties.items()
                    if not (member.optional and name in properties)
                }
                gap = gap or spread.gap
                continue
            name_node = child_in(entry, "key") or child_in(entry, "name") or entry
            name, key = members.property_key(context, name_node)
        except InputError as error:
            gap = gap or unknown(error, context.span(entry))
            continue
        span = context.span(name_node)
        value = child_in(entry, "value") or entry
        type_ = _stored(context, value, frozen, _expected_part(expected, Const(span, name)))
        properties[name] = Property(name, span, type_, on_wire=not isinstance(key, Foreign), key=key)
    return ObjectType(context.span(node), properties, gap=gap)


def _stored(context: Context, value: SyntaxNode, frozen: bool, expected: Shape | None) -> Shape:
    def build() -> Shape:
        type_ = type_of(context, value, frozen, expected)
        return settle(type_) if frozen else widen(type_, expected)

    return Deferred(context.span(value), build)


def _expected_part(expected: Shape | None, key: Shape) -> Shape | None:
    def parts(whole: Shape) -> list[Shape | None]:
        return [
            items_of(member)
            if isinstance(member, Array | Tuple)
            else member.properties[key.value].type
            if isinstance(key, Const) and key.value in member.properties
            else index_value(member, key)
            for member in members_of(whole)
            if isinstance(member, Array | Tuple | ObjectType)
        ]

    return expected and Deferred(key.span, lambda: union_of(key.span, filter(None, parts(expected))))


def _exports(context: Context) -> Shape:
    scope = context.scope
    found = ((name, scope.member(name, "value")) for name in scope.exported_names())
    types = {name: binding_type(context, binding, scope.span) for name, binding in found if binding}
    return ObjectType(scope.span, {name: Property(name, type_.span, type_) for name, type_ in types.items()})
