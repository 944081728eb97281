"""Classes and their instances: bases, methods, and the fields that a constructor fills."""

from collections.abc import Iterator, Sequence
from functools import partial

from contractlint.core.recursion import compute_once
from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import can_enter, enter, result_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.types import applied, instances_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Frame,
    Given,
    Instance,
    Library,
    Literal,
    Origin,
    Site,
    Type,
    Typed,
    Unknown,
    alternatives,
    one_of,
)
from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form
from contractlint.ir.form import Definition
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES

_CONSTRUCTORS = ("constructor", "__init__")
_MAX_ANCESTORS = 64


def ancestors(named: Class) -> Sequence[Origin]:
    """The class and all that it derives from, nearest first. A library's class ends its line."""
    if "ancestors" not in named.__dict__:
        found: list[Origin] = [named]
        named.__dict__["ancestors"] = found
        for base in _bases(named):
            inherited = ancestors(base) if isinstance(base, Class) else [base]
            # A base that two others share comes after them both.
            shared = {getattr(ancestor, "form", ancestor) for ancestor in inherited}
            found[1:] = [known for known in found[1:] if getattr(known, "form", known) not in shared]
            found += [
                new for new in inherited[:_MAX_ANCESTORS] if getattr(new, "form", None) is not named.form
            ]
    known: Sequence[Origin] = named.__dict__["ancestors"]
    return known


def _bases(named: Class) -> Iterator[Origin]:
    if "is_listing_bases" in named.form.__dict__:
        return
    named.form.__dict__["is_listing_bases"] = True
    try:
        bases: list[Origin] = []
        for index, annotation in enumerate(named.form.base_types):
            stated = Type(annotation, named.frame)
            if instances := instances_of(stated):
                bases += (instance.of for instance in instances)
            elif index < len(named.form.bases):
                options = alternatives(named.frame.trace(named.form.bases[index]))
                bases += (
                    applied(base, stated.arguments) if isinstance(base, Class) else base for base in options
                )
        for base in bases:
            if isinstance(base, Class):
                ancestors(base)
    finally:
        del named.form.__dict__["is_listing_bases"]
    yield from bases


def find_member(
    named: Class, name: str, *, skip: int = 0, is_static: bool = False
) -> tuple[Class, Definition] | None:
    """The nearest class that declares a name, and its declaration. `is_static` chooses between two."""
    for ancestor in ancestors(named)[skip:]:
        if isinstance(ancestor, Class):
            own = _own(ancestor.form)
            if definition := own.get((name, is_static)) or own.get((name, not is_static)):
                return ancestor, definition
    return None


def _own(node: form.ClassOf) -> dict[tuple[str, bool], Definition]:
    if "by_name" not in node.__dict__:
        node.__dict__["by_name"] = {(member.name, member.is_static): member for member in node.definitions}
    by_name: dict[tuple[str, bool], Definition] = node.__dict__["by_name"]
    return by_name


def bound(owner: Class, definition: Definition, receiver: Instance | Class) -> Origin:
    """What one declaration in the body of a class gives, seen through an instance or the class."""
    known: dict[Definition, Origin] = receiver.__dict__.setdefault("bound", {})
    if definition not in known:
        known[definition] = _bind(owner, definition, receiver)
    return known[definition]


def _bind(owner: Class, definition: Definition, receiver: Instance | Class) -> Origin:
    node = definition.form
    if isinstance(node, form.Function):
        is_unbound = node.receiver == "self" and isinstance(receiver, Class)
        given = receiver.of if node.receiver == "cls" and isinstance(receiver, Instance) else receiver
        return Closure(node.span, node, owner.frame, None if is_unbound else given)
    if isinstance(node, form.Variable) and node.value:
        return field_frame(owner, definition, receiver).trace(node.value)
    if isinstance(node, form.ClassOf):
        return owner.frame.trace(node)
    return Attribute(definition.span, receiver, definition.name)


def field_frame(owner: Class, definition: Definition, receiver: Instance | Class) -> Frame:
    """Where the initial value of a field is worked out."""
    frames: dict[Definition, Frame] = receiver.__dict__.setdefault("field_frames", {})
    if definition not in frames:
        body = owner.frame
        frames[definition] = Frame(
            tracer=body.tracer,
            code=definition.form,
            parent=body,
            definition=body.definition,
            receiver=receiver,
        )
    return frames[definition]


def member_of(receiver: Instance | Class, name: str, span: Span) -> Origin | None:
    """None if no class of the checkout declares or assigns it."""
    known: dict[str, Origin | None] = receiver.__dict__.setdefault("members", {})
    # A field may be assigned from itself.
    return compute_once(known, name, lambda: _member_of(receiver, name, span), lambda: None)


def _member_of(receiver: Instance | Class, name: str, span: Span) -> Origin | None:
    named = receiver if isinstance(receiver, Class) else receiver.of
    if isinstance(named, Library):
        return None
    if name == "constructor" and receiver is not named and span.source.path.endswith(JAVASCRIPT_SUFFIXES):
        return named
    if values := _set_by_decorators(named, name):
        return one_of(span, values)
    found = find_member(named, name, is_static=receiver is named)
    if found is None:
        return _assigned(receiver, name, span) if isinstance(receiver, Instance) else None
    owner, definition = found
    if definition.kind == "function":
        method = bound(owner, definition, receiver)
        is_getter = isinstance(method, Closure) and method.form.getter
        return result_of(method, None, owner.frame) if is_getter and isinstance(method, Closure) else method
    value = partial(_field, owner, definition, receiver)
    stated = definition.form.annotation
    return Typed(definition.span, Type(stated, owner.frame), value) if stated else value()


def _set_by_decorators(named: Class, name: str) -> list[Origin]:
    """What the checkout's own decorators of a Python class assign to it, as in `cls.prefix = prefix`."""
    if not named.form.decorators or not named.span.source.path.endswith(".py"):
        return []
    return [
        value
        for decorator in named.decorators
        for function in alternatives(decorator)
        if isinstance(function, Closure) and f".{name} =" in function.span.text
        for value in _writes(enter(function, Given([named])), named, name)
    ]


def _field(owner: Class, definition: Definition, receiver: Instance | Class) -> Origin:
    initial = bound(owner, definition, receiver)
    if isinstance(receiver, Class):
        return initial
    is_set = not isinstance(initial, Attribute | Literal) or bool(getattr(initial, "value", None))
    return _assigned(receiver, definition.name, definition.span, owner if is_set else None) or initial


def _assigned(instance: Instance, name: str, span: Span, set_by: Class | None = None) -> Origin | None:
    """What a constructor or else a method puts in a field. `set_by` gives it a value in its own body."""
    frames = constructor_frames(instance)
    # A keyword that names no field of the class is for a library's constructor, which may do anything.
    is_field = isinstance(instance.of, Class) and find_member(instance.of, name)
    if not frames and is_field and instance.site and (given := instance.site.keyword(name)):
        return given
    if not frames and instance.site and (values := _writes(instance.site.frame, instance, name)):
        return one_of(span, values)  # The code that made it fills it in, as a Go constructor does.
    blanks: tuple[object, ...] = (None,)
    for frame in frames:
        if set_by and not _derives(frame.parent.owner if frame.parent else None, set_by):
            break
        if values := _writes(frame, instance, name):
            # An empty string or an argument left out holds a place too, if a method assigns the field later.
            is_blank = _are_among([_as_passed(value, frame) for value in values], ("", UNDEFINED)) and any(
                one.code is not frame.code for one in _methods_that_assign(instance, name)
            )
            if not (is_blank or all(_is_placeholder(value, frame) for value in values)):
                return one_of(span, values)
            blanks += ("", UNDEFINED) * is_blank
            break
    if set_by:
        return None
    values = [
        value for frame in _methods_that_assign(instance, name) for value in _writes(frame, instance, name)
    ]
    if _are_among(values, blanks):
        return None  # Other code fills it in.
    return one_of(span, values)


def _are_among(values: list[Origin], constants: tuple[object, ...]) -> bool:
    return all(isinstance(value, Literal) and value.value in constants for value in values)


def _as_passed(value: Origin, constructor: Frame) -> Origin:
    """What a parameter with a stated type is given. Any other typed value may lead back to the field."""
    parameters = getattr(constructor.code, "parameters", ())
    is_parameter = any(parameter.span == value.span for parameter in parameters)
    return value.value if is_parameter and isinstance(value, Typed) else value


def _is_placeholder(value: Origin, constructor: Frame) -> bool:
    """A null that a constructor writes only holds the place of what is assigned later."""
    inside = constructor.code.span
    is_own = inside.holds(value.span)
    return (
        is_own
        and isinstance(value, Literal)
        and value.value is None
        and value.span.end > _body_start(constructor)
    )


def _body_start(constructor: Frame) -> int:
    """The default of a parameter stands before it."""
    return max((parameter.span.end for parameter in getattr(constructor.code, "parameters", ())), default=0)


def _derives(named: Class | None, base: Class) -> bool:
    return named is not None and any(getattr(known, "form", None) is base.form for known in ancestors(named))


def _writes(frame: Frame, instance: Instance | Class, name: str) -> list[Origin]:
    values = []
    for write in flow_of(frame.code).writes:
        match write.target:
            case form.Member(key=form.Constant(value=key), target=form.Name() as target) if key == name:
                if instance in alternatives(frame.trace(target)):
                    values.append(frame.trace(write.value))
    return values


def _methods_that_assign(instance: Instance, name: str) -> Iterator[Frame]:
    for owner in ancestors(instance.of) if isinstance(instance.of, Class) else ():
        for definition in owner.form.definitions if isinstance(owner, Class) else ():
            if definition.kind == "function" and f".{name} =" in definition.extent.text:
                assert isinstance(owner, Class)
                if isinstance(method := bound(owner, definition, instance), Closure):
                    yield enter(method)


def constructor_frames(instance: Instance) -> Sequence[Frame]:
    """The constructor's own frame, then those of the constructors that it calls through `super`."""
    if "constructors" not in instance.__dict__:
        frames: list[Frame] = []
        instance.__dict__["constructors"] = frames
        named, site = instance.of, instance.site
        found = (find_member(named, name) for name in _CONSTRUCTORS) if isinstance(named, Class) else ()
        first = next(filter(None, found), None)
        constructor = bound(*first, instance) if first else None
        while isinstance(constructor, Closure) and (site is None or can_enter(constructor, site.frame)):
            frames.append(enter(constructor, site))
            site = _super_call(frames[-1])
            constructor = site.callee if site else None
    known: Sequence[Frame] = instance.__dict__["constructors"]
    return known


def library_construction(instance: Instance) -> Site | None:
    """The call whose arguments reach the constructor of a library's class that this one derives from."""
    frames = constructor_frames(instance)
    return _super_call(frames[-1]) if frames else instance.site


def _super_call(frame: Frame) -> Site | None:
    for call in flow_of(frame.code).calls:
        match call.callee:
            case form.Operation(operator="super", operands=[_, form.Constant(value=name), *_]):
                if name in _CONSTRUCTORS:
                    return frame.site(call)
    return None


def inherited(frame: Frame, name: str, span: Span) -> Origin | None:
    """What `super.name` means in a method."""
    owner = next((outer.owner for outer in frame.outward() if outer.owner), None)
    receiver = next((outer.receiver for outer in frame.outward() if outer.receiver), None)
    if owner is None or not isinstance(receiver, Instance | Class):
        return None
    found = find_member(owner, name, skip=1, is_static=isinstance(receiver, Class))
    return bound(*found, receiver) if found else Attribute(span, receiver, name)


def own_classes(named: Class) -> list[Class]:
    """The class and those of its ancestors that the checkout declares, nearest first."""
    return [ancestor for ancestor in ancestors(named) if isinstance(ancestor, Class)]


def attributes(named: Class) -> Iterator[tuple[Definition, Origin]]:
    """What the bodies of a class and its ancestors assign. A name comes again where it is overridden."""
    for owner in reversed(own_classes(named)):
        for definition in owner.form.definitions:
            if definition.kind == "variable":
                if isinstance(definition.form, form.Unsupported):
                    yield definition, Unknown(definition.span, "this cannot be parsed")
                else:
                    yield definition, bound(owner, definition, owner)


def outside_bases(named: Class) -> list[Origin]:
    """The ancestors that the checkout does not declare."""
    return [ancestor for ancestor in ancestors(named) if not isinstance(ancestor, Class)]


def final_attributes(named: Class) -> dict[str, tuple[Span, Origin]]:
    """By name, the place and the value of the assignment that overrides all others."""
    return {definition.name: (definition.span, value) for definition, value in attributes(named)}
