"""Whether one type extends another. Where that cannot be told for certain, the answer is an error."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.recursion import compute_once
from contractlint.core.source import Span
from contractlint.languages.typescript.tokens import number_value
from contractlint.notations.typescript.types.algebra import (
    alternatives,
    identity,
    read_type,
    union_of,
)
from contractlint.notations.typescript.types.budget import spend
from contractlint.notations.typescript.types.model import (
    AnyType,
    Builtin,
    InferVariable,
    NonPrimitive,
    ObjectType,
    SchemaType,
    Signature,
    Spread,
    Template,
    Undefined,
    as_error,
    head,
    is_never,
    is_nullish,
    quoted,
)
from contractlint.notations.typescript.types.operators import index_value, items_of, key_of
from contractlint.notations.typescript.types.structure import (
    extends_primitive,
    fails_by_names,
    inferable_arguments,
    is_primitive,
    required_names,
)
from contractlint.notations.typescript.types.templates import split_by_template
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Foreign,
    Number,
    Shape,
    String,
    Tuple,
    Union,
    Unknown,
    remembered,
)

_SUPERTYPES = {"Map": "ReadonlyMap", "Set": "ReadonlySet", "Promise": "PromiseLike"}
_OPEN_INTERFACES = frozenset(("Iterable", "ArrayLike", "PromiseLike", "AsyncIterable", "Error"))
"""Built-in types that other types can extend by their structure alone."""
_BUILTIN_PROPERTIES = re.compile(
    r"length|size|name|message|then|toString|valueOf|toJSON|constructor|get|set|has|keys|values|entries"
    r"|\[Symbol\..*"
)


class Matcher:
    """One `extends` test. It collects what its `infer` variables are matched with."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.inferred: dict[str, list[Shape]] = {}
        self._answers: dict[tuple[Shape, Shape], bool] = {}

    def extends(self, source: Shape, target: Shape) -> bool:
        target = head(target)
        if isinstance(target, Anything):
            return True
        if isinstance(target, InferVariable):
            self.inferred.setdefault(target.name, []).append(source)
            return target.bound is None or self.extends(source, target.bound)
        pair = (head(source), target)
        if pair[0] is target:
            return True
        # A pair that is met again inside itself holds unless something else refutes it.
        return compute_once(self._answers, pair, partial(self._compare, *pair), lambda: True)

    def _compare(self, source: Shape, target: Shape) -> bool:
        spend(2, self.span)
        if isinstance(source, Union) or (isinstance(source, Boolean) and isinstance(target, Union)):
            return self._all((member, target) for member in alternatives(source))
        if isinstance(target, Union):
            return self._extends_union(source, target)
        for side in (source, target):
            if isinstance(side, Unknown):
                raise as_error(side)
        if isinstance(source, InferVariable | Spread):
            raise self._undecided()
        if isinstance(source, Anything):
            return isinstance(source, AnyType) and not is_never(target)
        return self._extends_single(source, target)

    def _extends_union(self, source: Shape, target: Union) -> bool:
        literals, members = remembered(target, "split", partial(_split_literals, target))
        if isinstance(source, Unknown | InferVariable | Anything):
            members = [*literals.values(), *members]
        tests = (partial(self.extends, source, member) for member in members)
        return identity(source) in literals or _any_gives(True, tests)

    def _extends_single(self, source: Shape, target: Shape) -> bool:
        """Both types are known, and neither is a union."""
        match target:
            case Template():
                return self._extends_template(source, target)
            case Const() | String() | Number() | Boolean() | Undefined():
                return extends_primitive(source, target)
            case NonPrimitive():
                return not is_primitive(source)
            case Array() | Tuple():
                return isinstance(source, Array | Tuple) and self._extends_sequence(source, target)
            case ObjectType():
                return self._extends_object(source, target)
            case Foreign():
                return self._extends_foreign(source, target)
        raise self._undecided()

    def _all(self, pairs: Iterable[tuple[Shape, Shape]]) -> bool:
        return not _any_gives(False, (partial(self.extends, *pair) for pair in pairs))

    def _extends_template(self, source: Shape, target: Template) -> bool:
        if isinstance(source, Template):
            if source.patterns == target.patterns:
                return True
            raise self._undecided()
        if not isinstance(source, Const) or not isinstance(source.value, str):
            return False
        pieces = split_by_template(source.value, target)
        return pieces is not None and self._all(
            (Const(source.span, number_value(piece) if isinstance(part.bound, Number) else piece), part)
            for part, piece in pieces
            if isinstance(part, InferVariable)
        )

    def _extends_sequence(self, source: Array | Tuple, target: Array | Tuple) -> bool:
        have, want = (
            side if isinstance(side, Tuple) else Tuple(side.span, (), 0, side.items)
            for side in (source, target)
        )
        count = len(want.items)
        if have.required < want.required or (want.rest is None and (have.rest or len(have.items) > count)):
            return False
        given = [*have.items, *[have.rest] * count][:count]
        pairs = [(item, wanted) for item, wanted in zip(given, want.items, strict=True) if item]
        tail = Tuple(have.span, have.items[count:], max(have.required - count, 0), have.rest)
        if isinstance(want.rest, Spread):
            pairs.append(
                (Array(have.span, have.rest) if have.rest and not tail.items else tail, want.rest.variable)
            )
        elif want.rest:
            pairs.append((items_of(tail) if tail.items or not have.rest else have.rest, want.rest))
        return self._all(pairs)

    def _extends_object(self, source: Shape, target: ObjectType) -> bool:
        if is_nullish(source) or target.is_empty:
            return not is_nullish(source)
        if not isinstance(source, ObjectType):
            return self._builtin_extends_object(source, target)
        if (arguments := inferable_arguments(source, target)) is not None:
            return self._all(arguments)
        if fails_by_names(source, target):
            return False
        holds = self._all(self._member_pairs(source, target))
        may_hide_more = target.gap or target.indexes or target.properties.keys() - source.properties.keys()
        if holds and may_hide_more and (gap := source.gap or target.gap):
            raise as_error(gap)
        return holds

    def _builtin_extends_object(self, source: Shape, target: ObjectType) -> bool:
        """`source` is a primitive, an array or a built-in class, whose properties are not listed."""
        required = required_names(target)
        if not all(map(_BUILTIN_PROPERTIES.fullmatch, required)):
            return False
        if target.gap and not is_primitive(source):
            raise as_error(target.gap)
        if required:
            raise self._undecided()
        is_open = all(isinstance(head(value), AnyType) for _, value in target.indexes)
        return not target.properties and is_open and not is_primitive(source)

    def _member_pairs(self, source: ObjectType, target: ObjectType) -> Iterable[tuple[Shape, Shape]]:
        for name, member in source.properties.items():
            if wanted := target.properties.get(name):
                is_hole = isinstance(wanted.type, InferVariable)
                yield member.type, wanted.type if is_hole else read_type(wanted)
            if member.on_wire and (value := index_value(target, key_of(member))):
                yield member.type, value
        for key, value in target.indexes:
            if isinstance(head(key), InferVariable):
                raise self._undecided()
            yield from ((given, value) for _, given in source.indexes)

    def _extends_foreign(self, source: Shape, target: Foreign) -> bool:
        source = source.base or source if isinstance(source, ObjectType) else source
        if not isinstance(source, Foreign):
            self._require_no_structural_match(source, target)
            return False
        if isinstance(source, Signature) and isinstance(target, Signature):
            return self._extends_signature(source, target)
        if isinstance(source, SchemaType) and isinstance(target, SchemaType):
            return self._all(((source.output, target.output), (source.input, target.input)))
        if target.name not in (source.name, _SUPERTYPES.get(source.name)):
            if target.name in _OPEN_INTERFACES:
                raise self._undecided()
            return False
        if isinstance(source, Builtin) and isinstance(target, Builtin):
            if not all(
                isinstance(head(wanted), Anything) for wanted in target.arguments[len(source.arguments) :]
            ):
                # The compiler would infer the arguments of `new Set(...)`.
                raise self._undecided()
            return self._all(zip(source.arguments, target.arguments, strict=False))
        return True

    def _require_no_structural_match(self, source: Shape, target: Foreign) -> None:
        """Raises if a type that is no built-in class may still have all the members of `target`."""
        gap = source.gap if isinstance(source, ObjectType) else None
        if target.name in _OPEN_INTERFACES and not is_nullish(source):
            may_have_then = gap or (isinstance(source, ObjectType) and "then" in source.properties)
            if may_have_then or target.name != "PromiseLike":
                raise self._undecided()
        elif gap:
            raise as_error(gap)

    def _extends_signature(self, source: Signature, target: Signature) -> bool:
        wanted = head(target.parameters)
        rest = head(wanted.items) if isinstance(wanted, Array) else wanted
        if isinstance(rest, Spread):
            self.extends(source.parameters, rest.variable)
        elif not isinstance(rest, AnyType) and not is_never(rest):
            raise self._undecided()
        return isinstance(head(target.returns), Undefined) or self.extends(source.returns, target.returns)

    def _undecided(self) -> Unreadable:
        return Unreadable(f"it cannot be told whether the condition in {quoted(self.span)} holds", self.span)

    def result(self, variable: InferVariable) -> Shape:
        found = self.inferred.get(variable.name)
        if not found:
            return variable.bound or Anything(variable.span)
        return found[0] if len(found) == 1 else union_of(variable.span, found)


def _split_literals(union: Union) -> tuple[dict[object, Shape], list[Shape]]:
    """An `infer` variable comes last, since it takes whatever no other member does."""
    literals: dict[object, Shape] = {
        identity(member): member for member in union.members if isinstance(member, Const)
    }
    others = (member for member in union.members if not isinstance(member, Const))
    return literals, sorted(others, key=lambda member: isinstance(member, InferVariable))


def _any_gives(decisive: bool, tests: Iterable[Callable[[], bool]]) -> bool:
    """Whether some test gives that answer. One that cannot be decided matters only if none does."""
    doubt: InputError | None = None
    for test in tests:
        try:
            if test() is decisive:
                return True
        except InputError as error:
            doubt = doubt or error
    if doubt:
        raise doubt
    return False
