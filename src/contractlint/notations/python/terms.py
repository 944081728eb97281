"""A *term* is a Python type whose names have been looked up, such as `list[Order]` with `Order` found.

It is not yet a shape, since what it means on the wire depends on the library that parses it.
"""

from collections.abc import Iterator, Mapping

from msgspec import Struct, structs

from contractlint.core.source import Span
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.expressions import Expression
from contractlint.shapes.model import Const, Unknown


class Term(Struct, frozen=True, cache_hash=True):
    span: Span
    arguments: "tuple[Term, ...]" = ()


class Named(Term, frozen=True):
    """A built-in or library type, by its canonical name."""

    name: str = ""


class Declared(Term, frozen=True, kw_only=True):
    """A class, or a call that makes one."""

    definition: Definition


class Alias(Term, frozen=True, kw_only=True):
    definition: Definition


class UnionOf(Term, frozen=True):
    pass


class Literals(Term, frozen=True):
    values: tuple[Const, ...] = ()


class Annotated(Term, frozen=True):
    """Its one argument is the type."""

    metadata: tuple[Expression, ...] = ()


class Variable(Term, frozen=True):
    identity: object = None
    fallbacks: tuple[Expression, ...] = ()
    """Its default, bound or constraints: what it means where nothing is put for it."""


class Broken(Term, frozen=True, kw_only=True):
    shape: Unknown


SELF = "typing.Self"
NONE = "builtins.None"
ELLIPSIS = "builtins.Ellipsis"
Substitution = Mapping[object, Term]


def is_named(term: Term, *names: str) -> bool:
    return isinstance(term, Named) and term.name in names


def substitute(term: Term, substitution: Substitution) -> Term:
    if isinstance(term, Variable):
        return substitution.get(term.identity, term)
    if not term.arguments or not substitution:
        return term
    return structs.replace(term, arguments=tuple(substitute(inner, substitution) for inner in term.arguments))


def walk(term: Term) -> Iterator[Term]:
    yield term
    for inner in term.arguments:
        yield from walk(inner)


def variables_of(*terms: Term) -> list[object]:
    """The type variables in the order of first mention, which is the order of a generic's parameters."""
    found = (inner.identity for term in terms for inner in walk(term) if isinstance(inner, Variable))
    return [identity for identity in dict.fromkeys(found) if identity != SELF]
