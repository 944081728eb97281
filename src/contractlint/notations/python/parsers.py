"""Which library parses a type."""

from contractlint.languages.python.modules import Definition
from contractlint.notations.python.annotations import expand
from contractlint.notations.python.classes import try_class
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.table import Parser, parser_with_origin
from contractlint.notations.python.terms import Alias, Annotated, Declared, Named, Term

_MAX_ALIASES = 100


def parser_of(term: Term, seen: set[Definition] | None = None) -> Parser | None:
    """An alias belongs to the library of the first model or annotation in it."""
    if isinstance(term, Declared):
        declared = try_class(term.definition)
        return declared.parser if declared else None
    seen = set() if seen is None else seen
    inner = list(term.arguments)
    if isinstance(term, Alias) and term.definition not in seen and len(seen) < _MAX_ALIASES:
        seen.add(term.definition)
        inner.insert(0, expand(term))
    own = next(filter(None, map(parser_with_origin, _library_names(term))), None)
    return own or next(filter(None, (parser_of(part, seen) for part in inner)), None)


def _library_names(term: Term) -> list[str]:
    match term:
        case Alias(definition=definition) if definition.value:
            return [Expression(definition.scope, definition.value).called_name()]
        case Annotated(metadata=metadata):
            return [item.followed().callee().library_name() for item in metadata if item.is_resolvable()]
        case Named(name=name):
            return [name]
    return []
