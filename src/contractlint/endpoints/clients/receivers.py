"""A method of a base class stands for one call on each subclass, or each instance, that gives it a path."""

from collections.abc import Iterator, Sequence

from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import bound, constructor_frames, field_frame, find_member
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.search import callers, subclasses
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import Argument, Class, Frame, Instance
from contractlint.ir import form


def on_each_receiver(
    tracer: Tracer, frame: Frame, sources: Sequence[Argument | Instance]
) -> Iterator[tuple[Frame, Instance]]:
    """The same code on other objects, if one of `sources` is a field that its own class leaves open."""
    nested = list(frame.outward())
    depth = next((index for index, outer in enumerate(nested) if outer.owner), 0)
    owner, receiver = nested[depth].owner, nested[depth - 1].receiver
    if not depth or owner is None or not isinstance(receiver, Instance) or not sources:
        return
    is_passed = any(
        isinstance(source, Argument) and source.frame in constructor_frames(receiver) for source in sources
    )
    if not is_passed and receiver not in sources:
        return
    for instance in _instances(tracer, owner, is_passed=is_passed):
        if other := _rebound([outer.code for outer in reversed(nested[:depth])], owner, instance):
            yield other, instance


def _instances(tracer: Tracer, owner: Class, *, is_passed: bool) -> list[Instance]:
    below, is_product = subclasses(tracer, owner), tracer.project.service(Scope).is_product
    found: dict[Instance, None] = {}
    for named in (owner, *below):
        typical = instance_of(named)
        constructors = constructor_frames(typical)[:1] if is_passed else ()
        frames = [made for own in constructors if own.closure for made in callers(tracer, own.closure)]
        made = [
            frame.receiver
            for frame in frames
            if isinstance(frame.receiver, Instance) and getattr(frame.receiver.of, "form", None) is named.form
        ]
        # Tests make many instances, which would each have the code read again.
        made = [one for one in made if is_product(one.span.source.path)] or made
        is_leaf = named is not owner and not subclasses(tracer, named)
        found.update(dict.fromkeys(made or ([typical] if is_leaf else [])))
    return list(found)


def _rebound(codes: list[form.Form], owner: Class, instance: Instance) -> Frame | None:
    """`codes` are a member of the class and the functions inside it. None if the subclass replaces it."""
    start = codes[0].span.start
    own = next(known for known in owner.form.definitions if known.extent.start <= start < known.extent.end)
    named = instance.of
    found = find_member(named, own.name, is_static=own.is_static) if isinstance(named, Class) else None
    if found is None or found[0].form is not owner.form:
        return None
    if own.kind == "function":
        frames = [enter(method) for method in closures(bound(*found, instance))]
    else:
        frames = [field_frame(*found, instance)]
    for code in codes[1:]:
        frames = [enter(closure) for frame in frames for closure in closures(frame.trace(code))]
    return frames[0] if frames else None
