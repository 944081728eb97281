"""Faults that one declaration has on its own: a default that it refuses, and what JSON cannot carry."""

from collections.abc import Iterator

from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.ignores import Ignores
from contractlint.contracts.sides import Side
from contractlint.core.findings import Finding
from contractlint.shapes.differences import unknown_parts
from contractlint.shapes.judging import judge
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, format_path
from contractlint.shapes.scalars import spell
from contractlint.shapes.selection import Slot
from contractlint.shapes.walking import walk
from contractlint.shapes.witnesses import Hop, build_witness


def invalid_defaults(side: Side, outer: FieldPath, ignores: Ignores) -> Iterator[Finding]:
    if not isinstance(side.reads, Slot) or not side.states_defaults:
        return
    seen = set()
    for path, slot in walk(side.reads):
        default = slot.default if path or side.path else side.declaration.default
        if default is None or not default.known or default.value is None or path in seen:
            continue
        verdict = judge(slot.shape, default.value)
        if verdict.refused and not ignores.covers([side], path):
            seen.add(path)
            field, value = format_path((*outer, *path)), spell(default.value)
            yield Finding(
                code="invalid-default",
                message=f"{side.name} refuses its own default {value}" + f" for `{field}`" * bool(field),
                locations=(
                    default.span.locate(f"the default is {value}"),
                    verdict.span.locate("refused here"),
                ),
                subject=(side.key, field),
                facts=(value,),
                field=field or None,
                witness=build_witness([Hop(step) for step in (*outer, *path)], None, default.value),
                help="Choose a default that the schema accepts.",
            )


def not_json_values(side: Side) -> Iterator[Finding]:
    for index, span in enumerate(side.declaration.not_json):
        spelling = span.text.partition("\n")[0]
        yield Finding(
            code="not-json",
            message=f"{side.name} holds `{spelling}`, which does not survive JSON",
            locations=(span.locate(),),
            subject=(
                side.key,
                spelling,
                str(sum(other.text == span.text for other in side.declaration.not_json[:index])),
            ),
            help="Use a value that JSON can carry, so that the schema is the same after it is sent.",
        )


def not_json_types(side: Side, outer: FieldPath, ignores: Ignores) -> Iterator[Finding | Conflict]:
    """A conflict stands for a part that could not be read."""
    if not isinstance(side.stated, Slot):
        return
    seen = set()
    for path, slot in walk(side.stated):
        for difference in unknown_parts(slot.shape):
            difference.hops = tuple(map(Hop, path))
            yield Conflict(side, side, difference)
        foreign = normalize(slot.shape).foreign
        if foreign and path not in seen and not ignores.covers([side], path):
            seen.add(path)
            field, names = format_path((*outer, *path)), sorted({shape.name for shape in foreign})
            allowed = " or ".join(names) + f" for `{field}`" * bool(field)
            yield Finding(
                code="not-json",
                message=f"{side.name} allows {allowed}, which JSON cannot carry",
                locations=(slot.shape.span.locate(),),
                subject=(side.key, field),
                facts=tuple(names),
                field=field or None,
                help="Use a type that JSON carries, such as a string for a date or a bigint.",
            )
