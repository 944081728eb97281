"""Finds the entry of a model's `json_encoders` that writes a type."""

from contractlint.ir.form import Property, RecordOf, Spread
from contractlint.notations.python.annotations import term_of, unalias
from contractlint.notations.python.classes import try_class
from contractlint.notations.python.context import Config
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.scalars import SCALARS
from contractlint.notations.python.terms import Declared, Named, Term

_BASES = {"iso-date-time": ("datetime.datetime", "datetime.date"), "uuid": ("uuid.UUID",)}
_BASES["date-time"] = _BASES["date-time-local"] = _BASES["iso-date-time"]


def encoder_for(term: Term, config: Config) -> Expression | None:
    """The one for its own class, or else for the nearest of its bases."""
    if not isinstance(term, Named | Declared) or config.encoders is None:
        return None
    scalar = SCALARS.get(term.name) if isinstance(term, Named) else None
    if scalar and scalar.is_native and not config.dialect.encodes_json_types:
        return None
    encoders = _by_class(config.encoders)
    return next((encoders[key] for key in _classes_of(term) if key in encoders), None)


def _classes_of(term: Named | Declared) -> list[object]:
    if isinstance(term, Named):
        return [term.name, *_BASES.get(getattr(SCALARS.get(term.name), "format", ""), ())]
    declared = try_class(term.definition)
    if declared is None:
        return []
    return [
        *(ancestor.declared.definition for ancestor in declared.lineage),
        *(["enum.Enum"] if declared.is_enum else []),
    ]


def _by_class(encoders: Expression) -> dict[object, Expression]:
    last = encoders.followed()
    if not isinstance(last.node, RecordOf):
        raise encoders.unreadable("is not a dict that is spelled out")
    found: dict[object, Expression] = {}
    for element in last.node.parts:
        assert isinstance(element, Property | Spread)
        if isinstance(element, Spread):
            found |= _by_class(last.part(element.value))
        elif isinstance(key := unalias(term_of(last.part(element.key), {})), Named | Declared):
            found[key.name if isinstance(key, Named) else key.definition] = last.part(element.value)
    return found
