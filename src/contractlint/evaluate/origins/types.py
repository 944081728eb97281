"""What a stated type refers to: a class of the checkout, or one of a library."""

from collections.abc import Iterator, Sequence

from contractlint.core.recursion import compute_once_on
from contractlint.evaluate.origins.values import Class, Frame, Instance, Library, Origin, Type, Typed, layers
from contractlint.ir import form
from contractlint.ir.form import Definition
from contractlint.ir.modules import External

_MAX_ALIASES = 16
_CONTAINERS = frozenset(
    {
        "typing.Annotated",
        "typing.Optional",
        "typing.Union",
        "typing.Final",
        "typing.ClassVar",
        "typing.Awaitable",
    }
    | {"Promise", "Readonly", "NonNullable", "Awaited", "DurableObjectStub"}
    | {"std.sync.Arc", "std.rc.Rc", "Box", "Option", "Result", "std.result.Result", "anyhow.Result"}
)
"""A value of such a type has the members of the type inside it."""


def unaliased(stated: Type) -> Type:
    """With type parameters and aliases replaced, for as long as the whole type is one."""
    for _ in range(_MAX_ALIASES):
        following = _type_argument(stated) or _alias(stated)
        if following is None:
            break
        stated = following
    return stated


def substituted(stated: Type) -> Type:
    """With a type parameter replaced by its argument, but with aliases left as they are written."""
    for _ in range(_MAX_ALIASES):
        if (following := _type_argument(stated)) is None:
            break
        stated = following
    return stated


def library_type(stated: Type) -> str | None:
    """The name of a type that the checkout does not declare, such as `axum.Json` or `Promise`."""
    name = unaliased(stated).annotation.name
    target = stated.frame.tracer.target_of(name, is_type=True) if name else None
    return target.name if isinstance(target, External) else None


def instances_of(stated: Type) -> Sequence[Instance]:
    """What a value of this type is an instance of: several for a union, none for a type with no name."""
    return compute_once_on(
        stated, "instances", lambda: list(map(instance_of, _referents(unaliased(stated), 0))), list
    )


def instance_of(named: Class | Library) -> Instance:
    """The one instance that stands for all whose construction is not known."""
    instance: Instance = named.__dict__.setdefault("instance", Instance(named.span, named))
    return instance


def stated_types(origin: Origin | None) -> Iterator[Type]:
    """From the outside in: a variable's annotation comes before the cast of its value. It is lazy."""
    return (layer.type for layer in layers(origin) if isinstance(layer, Typed))


def class_in(node: form.ClassOf, parent: Frame, arguments: Sequence[Type] = ()) -> Class:
    body = Frame(tracer=parent.tracer, code=node, parent=parent, definition=parent.definition)
    body.type_arguments = bind_types(node.type_parameters, arguments, body)
    body.owner = Class(node.span, node, body)
    return body.owner


def applied(generic: Class, arguments: Sequence[Type]) -> Class:
    """A class with its type arguments, as in `Repository<User>`."""
    if arguments and generic.form.type_parameters and generic.frame.parent:
        return class_in(generic.form, generic.frame.parent, arguments)
    return generic


def bind_types(
    parameters: Sequence[form.TypeParameter], arguments: Sequence[Type], frame: Frame
) -> dict[str, Type]:
    if not parameters:
        return {}
    defaults = {
        parameter.name: Type(parameter.default, frame) for parameter in parameters if parameter.default
    }
    return defaults | {parameter.name: given for parameter, given in zip(parameters, arguments, strict=False)}


def _referents(stated: Type, depth: int) -> Iterator[Class | Library]:
    annotation, tracer = stated.annotation, stated.frame.tracer
    target = tracer.target_of(annotation.name, is_type=True) if annotation.name else None
    if annotation.kind in ("union", "pointer") or (
        isinstance(target, External) and target.name in _CONTAINERS
    ):
        for inner in stated.arguments if depth < _MAX_ALIASES else ():
            yield from _referents(unaliased(inner), depth + 1)
    elif isinstance(target, External):
        yield Library(annotation.span, target.name)
    elif isinstance(target, Definition) and isinstance(target.form, form.ClassOf):
        named = tracer.origin_of(target, annotation.span)
        if isinstance(named, Class):
            yield applied(named, stated.arguments)


def _type_argument(stated: Type) -> Type | None:
    name = stated.annotation.name
    if not isinstance(name, form.Name):
        return None
    for frame in stated.frame.outward():
        if name.name in frame.type_arguments:
            return frame.type_arguments[name.name]
    return None


def _class_attribute(name: form.Form, frame: Frame) -> Definition | None:
    """In Python, an alias of a type may be declared in the body of a class."""
    match name:
        case form.Member(key=form.Constant(value=key)):
            owner = frame.tracer.target_of(name.target, is_type=True)
            if isinstance(owner, Definition) and isinstance(owner.form, form.ClassOf):
                return next((member for member in owner.form.definitions if member.name == key), None)
    return None


def _alias(stated: Type) -> Type | None:
    name, tracer = stated.annotation.name, stated.frame.tracer
    target = (tracer.target_of(name, is_type=True) or _class_attribute(name, stated.frame)) if name else None
    if not isinstance(target, Definition) or target.kind not in ("type", "variable"):
        return None
    alias = target.form
    if not isinstance(alias, form.Variable):
        return None
    meaning = alias.as_type() if alias.as_type else alias.annotation if target.kind == "type" else None
    if meaning is None:
        return None
    frame = Frame(tracer=tracer, code=alias, parent=tracer.frame_of(target), definition=target)
    frame.type_arguments = bind_types(alias.type_parameters, stated.arguments, frame)
    return Type(meaning, frame)
