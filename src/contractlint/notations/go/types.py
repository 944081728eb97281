"""Type expressions with their names resolved, aliases expanded and parameters filled in."""

from typing import Literal, TypeAlias

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.ir.form import Annotation
from contractlint.languages.go.files import Symbol
from contractlint.languages.go.lowering_types import TypeSyntax, made_of, name_of, parts_of, syntax_of
from contractlint.languages.go.packages import Packages
from contractlint.notations.generics import MAX_TYPE_DEPTH, Growth
from contractlint.notations.go.library import BASIC, STRING_LISTS_BY_NAME
from contractlint.project.checkout import Project
from contractlint.shapes.model import Unknown, unknown

Kind: TypeAlias = Literal[
    "basic",
    "named",
    "outside",
    "pointer",
    "slice",
    "array",
    "map",
    "struct",
    "any",
    "interface",
    "code",
    "unknown",
]
_PREDECLARED: dict[str, Kind] = {**dict.fromkeys(BASIC, "basic"), "any": "any", "error": "interface"}
_FREE_FORM_MAPS = (
    "github.com/gin-gonic/gin.H",
    "github.com/labstack/echo.Map",
    "github.com/go-chi/render.M",
    "github.com/gofiber/fiber.Map",
)


class Type(Struct, eq=False):
    """There is one object for each distinct type, which is what ties a recursive generic."""

    kind: Kind
    span: Span
    arguments: tuple["Type", ...] = ()
    name: str = ""
    """Of a basic type, or of one from outside the checkout, as in `time.Time`."""
    symbol: Symbol | None = None
    length: int | None = None
    body: "tuple[TypeSyntax, Bound] | None" = None
    """Of a struct."""
    problem: Unknown | None = None
    depth: int = 0


Bound: TypeAlias = dict[str, Type]


class Types:
    def __init__(self, project: Project) -> None:
        self.packages = project.service(Packages)
        self._types: dict[object, Type] = {}
        self._growth = Growth()
        self._definitions: dict[tuple[Symbol, tuple[Type, ...]], Type] = {}

    def of_annotation(self, stated: Annotation, bound: Bound, depth: int = 0) -> Type:
        try:
            return self._convert(stated, bound, depth + 1)
        except InputError as error:
            return self._failed(error, stated.span)

    def of_symbol(self, symbol: Symbol, arguments: tuple[Type, ...] = (), depth: int = 0) -> Type:
        if symbol.kind == "alias":
            return self._defined(symbol, arguments, depth)
        if symbol.kind != "type":
            raise Unreadable(f"`{symbol.name}` is not a type", symbol.span)
        return self._interned(Type("named", symbol.span, arguments, symbol=symbol))

    def underlying(self, type_: Type) -> Type:
        for _ in range(MAX_TYPE_DEPTH):
            if type_.symbol is None:
                return type_
            type_ = self._defined(type_.symbol, type_.arguments, 0)
        return self._failed(Unreadable("this type is defined by itself"), type_.span)

    def _defined(self, symbol: Symbol, arguments: tuple[Type, ...], depth: int) -> Type:
        if (symbol, arguments) not in self._definitions:
            try:
                symbol.require_intact()
                self.packages.require_one_definition(symbol)
                stated = symbol.annotation or made_of("invalid", symbol.span)
                defined = self.of_annotation(stated, self._bound(symbol, arguments), depth)
            except InputError as error:
                defined = self._failed(error, symbol.span)
            self._definitions[symbol, arguments] = defined
        return self._definitions[symbol, arguments]

    def _bound(self, symbol: Symbol, arguments: tuple[Type, ...]) -> Bound:
        parameters = symbol.type_parameters
        bound = dict(zip(parameters, arguments, strict=False))
        for name, span in list(parameters.items())[len(arguments) :]:
            reason = f"`{name}` is a type parameter; name a type or a field that fills it in"
            bound[name] = self._failed(Unreadable(reason), span)
        return bound

    def _convert(self, stated: Annotation, bound: Bound, depth: int) -> Type:
        syntax, span = syntax_of(stated), stated.span
        if syntax.kind == "invalid" or depth > MAX_TYPE_DEPTH + 1:
            raise Unreadable("this type is nested too deeply, or defined by itself", span)
        if syntax.kind == "struct":
            # The arguments only tell the struct of one instance of a generic type from that of another.
            return self._interned(Type("struct", span, tuple(bound.values()), body=(syntax, bound)))
        parts = [] if syntax.kind == "code" else parts_of(stated)
        arguments = tuple(self.of_annotation(part, bound, depth) for part in parts)
        if syntax.kind != "named":
            return self._interned(Type(syntax.kind, span, arguments, length=syntax.length))
        qualifier, name = name_of(stated)
        if not qualifier and name in bound:
            return bound[name]
        target = self.packages.named_by(stated)
        if isinstance(target, str):
            return self._outside(target, stated.name.span if stated.name else span)
        return self.of_symbol(target, arguments, depth)

    def _outside(self, name: str, span: Span) -> Type:
        """A type that is predeclared, or a library's."""
        if name in _PREDECLARED:
            return self._interned(Type(_PREDECLARED[name], span, name=name if name in BASIC else ""))
        if name not in STRING_LISTS_BY_NAME and name not in _FREE_FORM_MAPS:
            return self._interned(Type("outside", span, name=name))
        string = self._outside("string", span)
        values = Type("any", span) if name in _FREE_FORM_MAPS else Type("slice", span, (string,))
        return self._interned(Type("map", span, (string, self._interned(values))))

    def _interned(self, type_: Type) -> Type:
        type_.depth = self._growth.depth_above((part.depth for part in type_.arguments), type_.span)
        return self._types.setdefault((type_.kind, type_.span, type_.arguments), type_)

    def _failed(self, error: InputError, span: Span) -> Type:
        return self._types.setdefault(
            (error.message, span), Type("unknown", span, problem=unknown(error, span))
        )
