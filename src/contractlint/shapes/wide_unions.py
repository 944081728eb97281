"""Narrows a union of many objects to the members that matter, so that no question has to try them all."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial

from contractlint.documents.nodes import Json
from contractlint.shapes.model import Object, Unknown, remembered
from contractlint.shapes.normal import Normal, Option, normalize
from contractlint.shapes.scalars import value_key

FEW_MEMBERS = 32


def possible_takers(normal: Normal, value: dict[str, Json]) -> list[Option]:
    """Leaves out members that surely refuse the value, for a key or a tag that they require."""
    if len(normal.open) <= FEW_MEMBERS:
        return normal.open
    index = remembered(normal, "by demand", partial(_by_demand, normal))
    demands = (None, *value, *((name, value_key(item)) for name, item in value.items()))
    places = {place for demand in demands for place in index.get(demand, ())}
    return [normal.open[place] for place in sorted(places)]


def possible_holders(normal: Normal, name: str) -> list[Option]:
    """Of the records that lack the field, one stands for all."""
    if len(normal.open) <= FEW_MEMBERS:
        return normal.open
    index = remembered(normal, "by field", partial(_by_field, normal))
    places = {*index.get(name, ()), *index.get(None, ())}
    lacking = next((place for place in range(len(normal.open)) if place not in places), 0)
    return [normal.open[place] for place in sorted({*places, lacking})]


def _by_demand(normal: Normal) -> dict[Hashable, list[int]]:
    """Each member is filed under its rarest demand, or under None if it has none."""
    demands = [list(_demands(option)) for option in normal.open]
    counts = Counter(key for own in demands for keys in own for key in keys)
    index: dict[Hashable, list[int]] = {}
    for place, own in enumerate(demands):
        for key in min(own, key=lambda keys: sum(counts[key] for key in keys)) if own else [None]:
            index.setdefault(key, []).append(place)
    return index


def _demands(option: Option) -> Iterator[list[Hashable]]:
    """For each required field, the keys or tags of which a value must have one."""
    shape = option.shape
    for field in shape.fields.values() if isinstance(shape, Object) and not shape.ignores_case else ():
        values = None if field.optional or field.aliases else normalize(field.shape)
        if values and values.is_enumeration:
            yield [(field.name, key) for key in values.literals]
        elif values and not values.shapes(Unknown):
            yield [field.name]


def _by_field(normal: Normal) -> dict[str | None, list[int]]:
    """A member that is not a plain record is filed under None."""
    index: dict[str | None, list[int]] = {}
    for place, option in enumerate(normal.open):
        shape = option.shape
        if isinstance(shape, Object) and not (shape.extra or shape.ignores_case):
            for name in (name for field in shape.fields.values() for name in (field.name, *field.aliases)):
                index.setdefault(name, []).append(place)
        else:
            index.setdefault(None, []).append(place)
    return index
