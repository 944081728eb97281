"""Changes every field of a shape, for a side whose wire form is made outside its declaration."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from contractlint.shapes.conditions import Condition
from contractlint.shapes.judging import judge
from contractlint.shapes.model import (
    Array,
    Field,
    Intersection,
    Judged,
    Lazy,
    Object,
    Probed,
    Refined,
    Shape,
    Tuple,
    Unchecked,
    Union,
    Wrapper,
)
from contractlint.shapes.normal import is_null, normalize
from contractlint.shapes.paths import FieldPath, Variant
from contractlint.shapes.verdicts import Hints, Probe, Validator, Verdict

Rename = Callable[[str], str]


def camel_case(name: str) -> str:
    camel = re.sub(r"(?<=[^\W_])[_-]+(\w)", lambda found: found[1].upper(), name)
    return re.sub(r"^[A-Z]+(?![a-z])|^[A-Z]", lambda found: found[0].lower(), camel)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|-", "_", name).lower()


def renamed(shape: Shape, rename: Rename) -> Shape:
    def wrap(code: Validator) -> Validator:
        return code.renamed(rename) if isinstance(code, Condition) else _Renamed(code, rename)

    return _rewrite(shape, lambda field: replace(field, name=rename(field.name)), wrap, rename)


def without_nulls(shape: Shape) -> Shape:
    """As written by an encoder that leaves out each field that is null."""

    def change(field: Field) -> Field:
        normal = normalize(field.shape)
        verdict = judge(field.shape, None, coerce=False)
        if not (verdict.accepted or (None in normal.literals and not verdict.refused)):
            return field
        rest = tuple(option.as_shape() for option in normal.options if not is_null(option.shape))
        return replace(field, shape=rest[0] if len(rest) == 1 else Union(normal.span, rest), optional=True)

    return _rewrite(shape, change, lambda code: code, str)


def _rewrite(
    root: Shape, change: Callable[[Field], Field], wrap: Callable[[Validator], Validator], rename: Rename
) -> Shape:
    rewritten: dict[Shape, Shape] = {}

    def visit(shape: Shape) -> Shape:
        if shape not in rewritten:
            rewritten[shape] = Lazy(shape.span, lambda: build(shape))
        return rewritten[shape]

    def build(shape: Shape) -> Shape:
        match shape:
            case Lazy():
                return visit(shape.force())
            case Union() | Intersection():
                return replace(shape, members=tuple(map(visit, shape.members)))
            case Array():
                return replace(shape, items=visit(shape.items))
            case Tuple():
                return replace(
                    shape, items=tuple(map(visit, shape.items)), rest=shape.rest and visit(shape.rest)
                )
            case Object():
                changed = map(change, shape.fields.values())
                fields = {field.name: replace(field, shape=visit(field.shape)) for field in changed}
                return replace(shape, fields=fields, extra=shape.extra and visit(shape.extra))
            case Judged():
                return visit(shape.base)  # The library knows only the fields as they were.
            case Refined():
                return replace(shape, base=visit(shape.base), validator=wrap(shape.validator))
            case Unchecked(fields=frozenset() as touched):
                return replace(shape, base=visit(shape.base), fields=frozenset(map(rename, touched)))
            case Wrapper():
                return replace(shape, base=visit(shape.base))
            case Probed():
                return replace(shape, validator=wrap(shape.validator))
        return shape

    return visit(root)


class _Renamed:
    """Asks a validator about wire names in its own names."""

    def __init__(self, validator: Validator, rename: Rename) -> None:
        self._validator, self._rename = validator, rename

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        own = self._own_path(path)
        return self._validator.judge(own, self._own_value(own, probe))

    def hints(self, path: FieldPath) -> Hints:
        hints = self._validator.hints(self._own_path(path))
        return replace(hints, fields={self._rename(name): span for name, span in hints.fields.items()})

    def _own_name(self, path: FieldPath, wire: str) -> str:
        return next((name for name in self._validator.hints(path).fields if self._rename(name) == wire), wire)

    def _own_path(self, path: FieldPath) -> FieldPath:
        own: FieldPath = ()
        for step in path:
            if isinstance(step, str):
                step = self._own_name(own, step)
            elif isinstance(step, Variant):
                step = Variant(self._own_name(own, step.tag), step.value)
            own += (step,)
        return own

    def _own_value(self, path: FieldPath, probe: Probe) -> Probe:
        if not isinstance(probe, dict):
            return probe
        named = {self._own_name(path, key): value for key, value in probe.items()}
        return {name: self._own_value((*path, name), value) for name, value in named.items()}
