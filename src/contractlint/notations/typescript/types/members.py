"""Object types: literals, mapped types, interfaces, classes and signatures."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, child_of_type, children, text
from contractlint.languages.typescript.classes import (
    FIELDS,
    METHODS,
    NAMED_MEMBERS,
    instance_members,
    is_constructor,
)
from contractlint.languages.typescript.tokens import name_of
from contractlint.languages.typescript.type_syntax import (
    is_this_parameter,
    keyof_operand,
    mapped_clause,
    marks_of,
)
from contractlint.notations.typescript.types.algebra import read_type, union_of
from contractlint.notations.typescript.types.budget import EVALUATION, spend
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.decorated import base_class, lazy_class
from contractlint.notations.typescript.types.jsdoc import documented_default
from contractlint.notations.typescript.types.literals import literal, settle, widen
from contractlint.notations.typescript.types.mapping import Mapping
from contractlint.notations.typescript.types.model import (
    AnyType,
    Builtin,
    Deferred,
    IdentityFunction,
    ObjectType,
    Property,
    Signature,
    head,
    key_name,
    known,
    members_of,
    quoted,
)
from contractlint.notations.typescript.types.operators import tuple_of
from contractlint.shapes.model import Anything, Const, Foreign, Shape, Unknown, unknown


def object_type(context: Context, node: SyntaxNode) -> Shape:
    parts = children(node)
    if clause := mapped_clause(node):
        return _mapped_type(context, context.span(node), parts[0], clause)
    return _own_members(context, parts, context.span(node))


def inherited_type(declarations: Sequence[tuple[Context, SyntaxNode]], span: Span) -> Shape:
    """An interface or a class, from all the declarations that merge into it."""
    layers = [head(base) for context, node in declarations for base in _bases(context, node)]
    base = next((layer for layer in layers if isinstance(layer, ObjectType) and layer.decorated), None)
    classes = []
    for context, node in declarations:
        body = child_in(node, "body")
        if body is not None and body.type == "class_body":
            classes.append((context, node))
            layers.append(_class_members(context, children(body), span))
        else:
            layers.append(_own_members(context, children(body), span))
    whole = _merged(layers, span)
    if classes and isinstance(whole, ObjectType) and (decorated := lazy_class(*classes[0], base, whole)):
        return replace(whole, decorated=decorated)
    return whole


def _merged(layers: Sequence[Shape], span: Span) -> Shape:
    if len(layers) == 1:
        return layers[0]
    merged = ObjectType(span)
    for layer in layers:
        if isinstance(layer, Unknown):
            layer = ObjectType(span, gap=layer)
        elif isinstance(layer, Anything | Builtin):
            gap = Unknown(layer.span, f"the members of {quoted(layer.span)} are not known")
            layer = ObjectType(span, gap=gap, base=layer if isinstance(layer, Builtin) else None)
        elif not isinstance(layer, ObjectType):
            # What extends an array, a function or a date is still one.
            return layer
        properties = merged.properties | layer.properties
        for name in merged.properties.keys() & layer.properties.keys():
            if not properties[name].doc:
                above = merged.properties[name]
                properties[name] = replace(properties[name], doc=above.doc, default=above.default)
        merged = ObjectType(
            span,
            properties,
            layer.indexes + merged.indexes,
            merged.gap or layer.gap,
            base=merged.base or layer.base,
            hidden=layer.hidden or merged.hidden,
        )
    return merged


def class_value(context: Context, node: SyntaxNode, instance: Shape) -> Signature:
    """`typeof` a class: its constructor and its static members."""
    span, body = context.span(node), children(child_in(node, "body"))
    parameters: Shape = Unknown(span, "the parameters of this class's constructor are not known")
    if len(constructors := list(filter(is_constructor, body))) == 1:
        parameters = signature(context.with_parameters(node, ()), constructors[0]).parameters

    def statics() -> Shape:
        own = _own_members(context, [member for member in body if child_of_type(member, "static")], span)
        if isinstance(own, ObjectType) and child_of_type(node, "class_heritage"):
            return replace(own, gap=Unknown(span, "inherited static members are not read"))
        return own

    return Signature(
        span, "function", parameters=parameters, returns=instance, statics=Deferred(span, statics)
    )


def signature(context: Context, node: SyntaxNode) -> Signature:
    span = context.span(node)

    def bound() -> Context:
        return context.with_parameters(node, ())

    def parameters() -> Shape:
        listed = children(child_in(node, "parameters"))
        for parameter in listed:
            context.scope.file.require_intact(parameter)
        return tuple_of(
            span, (bound().element(parameter) for parameter in listed if not is_this_parameter(parameter))
        )

    declared = child_in(node, "return_type") or child_in(node, "type")

    def returns() -> Shape:
        return bound().type(declared) if declared else context.undeclared_result(node)

    generics = children(child_of_type(node, "type_parameters"))
    return Signature(
        span,
        "function",
        parameters=Deferred(span, parameters),
        returns=Deferred(span, returns),
        is_generic=bool(generics),
        as_identity=_as_identity(context, node, generics[0], declared) if len(generics) == 1 else None,
    )


def _as_identity(
    context: Context, function: SyntaxNode, generic: SyntaxNode, result: SyntaxNode | None
) -> IdentityFunction | None:
    name = text(child_in(generic, "name"))
    parameters = children(child_in(function, "parameters"))
    if len(parameters) != 1 or text(child_in(parameters[0], "type")).lstrip(": ") != name:
        return None
    variable = text(child_in(parameters[0], "pattern"))
    body = text(child_in(function, "body")).strip("{}; \n\t").removeprefix("return ")
    if text(result).lstrip(": ") not in (name, f"Readonly<{name}>") and (result or body != variable):
        return None
    bound = child_in(generic, "constraint")
    return IdentityFunction(
        child_of_type(generic, "const") is not None, context.type(bound) if bound else None
    )


def declared_type(context: Context, node: SyntaxNode) -> Shape:
    """The type of a field or a parameter: as annotated, or else that of its initial value."""
    if annotation := child_in(node, "type"):
        return context.type(annotation)
    value = child_in(node, "value")
    if value is None:
        return AnyType(context.span(node))
    adapt = settle if child_of_type(node, "readonly") else widen
    return Deferred(context.span(value), lambda: adapt(context.type_of(value)))


def property_key(context: Context, name: SyntaxNode) -> tuple[str, Shape | None]:
    """A property's name, and its type as a key if that is not the name as a string."""
    span = context.span(name)
    if name.type == "number":
        return name_of(name), literal(span, name)
    if name.type != "computed_property_name":
        return name_of(name), None
    expression = children(name)[0]
    if text(expression).startswith("Symbol."):
        return text(name), Foreign(span, text(name))
    key = known(context.type_of(expression))
    if isinstance(key, Foreign):
        return key.name, key
    if isinstance(key, Const) and (spelled := key_name(key)) is not None:
        return spelled, Const(span, key.value)
    raise Unreadable(f"the key {quoted(span)} is not a constant", span)


def _own_members(context: Context, nodes: Sequence[SyntaxNode], span: Span, is_class: bool = False) -> Shape:
    properties: dict[str, Property] = {}
    indexes: list[tuple[Shape, Shape]] = []
    gap = None
    for node in nodes:
        if node.type in ("call_signature", "construct_signature"):
            return signature(context, node)
        if node.type == "index_signature":
            value = context.part(node, "type")
            indexes += [(key, value) for key in members_of(context.part(node, "index_type"))]
        elif node.type in NAMED_MEMBERS:
            try:
                member = property_of(context, node, is_class)
            except InputError as error:
                gap = gap or unknown(error, span)
                continue
            if member.name not in properties or not child_of_type(node, "set"):
                properties[member.name] = member
    if context.variables:
        spend(len(nodes) * EVALUATION // 4, span)
    return ObjectType(span, properties, tuple(indexes), gap)


def property_of(context: Context, node: SyntaxNode, is_class: bool) -> Property:
    name_node = child_in(node, "name") or child_in(node, "pattern") or node
    span = context.span(name_node)
    is_plain = name_node.type == "property_identifier" and "\\" not in span.text
    name, key = (span.text, None) if is_plain else property_key(context, name_node)
    marks = marks_of(node)
    if node.type in FIELDS:
        type_ = declared_type(context, node)
    elif "get" in marks:
        type_ = signature(context, node).returns
    elif "set" in marks:
        parameters = children(child_in(node, "parameters"))
        type_ = declared_type(context, parameters[0]) if parameters else AnyType(span)
    else:
        type_ = signature(context, node)
    doc = context.scope.file.doc(node)
    default = documented_default(context, doc, node, type_) if "@default" in doc else None
    on_wire = not isinstance(key, Foreign) and not (is_class and node.type in METHODS)
    return Property(name, span, type_, "?" in marks, doc, default, on_wire, key)


def _class_members(context: Context, body: Sequence[SyntaxNode], span: Span) -> Shape:
    public: list[SyntaxNode] = []
    private: list[SyntaxNode] = []
    for member in instance_members(body):
        is_private = text(child_of_type(member, "accessibility_modifier")) in ("private", "protected")
        (private if is_private else public).append(member)

    def hidden(name: str) -> Shape | None:
        named = (property_of(context, member, True) for member in private if name in text(member))
        return next((read_type(member) for member in named if member.name == name), None)

    own = _own_members(context, public, span, is_class=True)
    return replace(own, hidden=hidden) if private and isinstance(own, ObjectType) else own


def _bases(context: Context, declaration: SyntaxNode) -> Iterator[Shape]:
    yield from map(context.type, children(child_of_type(declaration, "extends_type_clause")))
    heritage = child_of_type(declaration, "class_heritage")
    if heritage and (clause := child_of_type(heritage, "extends_clause")):
        base, span = children(clause)[0], context.span(clause)
        arguments = child_in(clause, "type_arguments")
        yield base_class(context, base, arguments, span)


def _mapped_type(context: Context, span: Span, entry: SyntaxNode, clause: SyntaxNode) -> Shape:
    if child_of_type(clause, "const"):
        raise Unreadable("`const` is not a type", span)
    variable, keys, *alias = children(clause)
    annotation = child_in(entry, "type")
    value_span = context.span(children(annotation)[0] if annotation and children(annotation) else entry)
    uses_key = text(variable) in text(annotation)
    presence = {
        "opting_type_annotation": True,
        "adding_type_annotation": True,
        "omitting_type_annotation": False,
    }

    def mapping(inner: Context) -> Mapping:
        def for_key(key: Shape) -> Context:
            return inner.bind({text(variable): key})

        def value(key: Shape) -> Shape:
            if not uses_key:
                return inner.part(entry, "type")
            return Deferred(value_span, lambda: for_key(key).part(entry, "type"))

        return Mapping(
            span,
            value,
            presence.get(annotation.type if annotation else ""),
            (lambda key: for_key(key).type(alias[0])) if alias else None,
        )

    if (source := keyof_operand(keys)) is None:
        bound = context.bounds.get(text(keys))
        picked_from = keyof_operand(children(bound)[0]) if bound else None
        return mapping(context).over_keys(context.type(keys), picked_from and context.type(picked_from))
    if text(source) in context.variables:
        cases = members_of(context.type(source))
        return union_of(span, (mapping(context.bind({text(source): case})).over_type(case) for case in cases))
    if isinstance(head(context.type(source)), ObjectType):
        return mapping(context).over_type(context.type(source))
    return mapping(context).over_keys(context.type(keys), context.type(source))
