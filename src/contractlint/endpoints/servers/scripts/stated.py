"""What the registration of a route and the signature of its handler state, before any code is read."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.endpoints.payloads import informative, is_open
from contractlint.evaluate.origins.types import instances_of, library_type, unaliased
from contractlint.evaluate.origins.values import Class, Origin, Type
from contractlint.notations.stated import declaration_of
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Field, Object, Shape
from contractlint.shapes.normal import normalize

Part: TypeAlias = Literal["query", "body", "response"]

_EXPRESS_ORDER: tuple[Part | None, ...] = (None, "response", "body", "query")
_GENERIC_KEYS: dict[Part, str] = {"query": "Querystring", "body": "Body", "response": "Reply"}
_EXPRESS = re.compile(r"express(?:-serve-static-core)?\.Request(?:Handler)?")
_REPLIES = re.compile(r"express(?:-serve-static-core)?\.Response|next\.NextApi(?:Response|Handler)")
_FASTIFY = re.compile(r"fastify\.(?:FastifyRequest|RouteHandler)")


class Stated(Struct):
    schemas: dict[Part, Origin | None] = {}
    """What the framework enforces. None stands for a schema that cannot be found."""
    responses: dict[int, Origin] = {}
    """The schema for each status of success."""
    types: dict[Part, Type] = {}
    generic: Type | None = None
    """Fastify's one type argument, which has a member for each part."""
    checks: dict[Part, list[Field]] = {}
    """The keys that middleware of express-validator checks."""
    is_form: bool = False

    def put(self, target: str, schema: Origin | None) -> None:
        if target in ("json", "form", "query"):
            self.schemas["query" if target == "query" else "body"] = schema
            self.is_form |= target == "form"

    def put_response(self, status: str, schema: Origin | None) -> None:
        if schema and re.fullmatch(r"2(?:\d\d|xx)", status, re.I) and status != "204":
            self.responses[int(status) if status.isdigit() else 200] = schema

    def add_type(self, stated: Type, depth: int = 0) -> None:
        """Takes the type of a handler, of its request or of its response."""
        name, arguments = library_type(stated) or "", unaliased(stated).arguments
        if _EXPRESS.fullmatch(name):
            self.types = express_types(arguments) | self.types
        elif _REPLIES.fullmatch(name) and arguments:
            self.types.setdefault("response", arguments[0])
        elif _FASTIFY.fullmatch(name) and arguments:
            self.generic = self.generic or arguments[0]
        elif depth < 4:
            for inner in _made_of(stated):
                self.add_type(inner, depth + 1)

    def type_of(self, part: Part) -> Declaration | None:
        if part in self.types:
            return informative(self.types[part])
        whole = declaration_of(self.generic) if self.generic else None
        return member_declaration(whole, _GENERIC_KEYS[part]) if whole else None


def express_types(arguments: Sequence[Type]) -> dict[Part, Type]:
    return {part: stated for part, stated in zip(_EXPRESS_ORDER, arguments, strict=False) if part}


def member_declaration(whole: Declaration, key: str) -> Declaration | None:
    """One field of an object, as a declaration of its own."""
    sides = [normalize(side).shapes(Object) for side in (whole.reads, whole.writes)]
    if not all(len(found) == 1 and key in found[0].fields for found in sides):
        return None
    reads, writes = (found[0].fields[key] for found in sides)
    if is_open(reads.shape):
        return None
    return replace(whole, name="", span=reads.span, reads=reads.shape, writes=writes.shape, output=None)


def only_object(shape: Shape) -> Object | None:
    found = normalize(shape).shapes(Object)
    return found[0] if len(found) == 1 else None


def reshaped(declared: Declaration, shape: Shape) -> Declaration:
    return replace(declared, reads=shape, writes=shape, output=None)


def all_optional(declared: Declaration) -> Declaration:
    """Anything but one object stays as it is."""
    whole = only_object(declared.reads)
    if whole is None:
        return declared
    fields = {name: replace(field, optional=True) for name, field in whole.fields.items()}
    return reshaped(declared, replace(whole, fields=fields))


def _made_of(stated: Type) -> Iterator[Type]:
    """The bases of an interface of the checkout."""
    for instance in instances_of(stated):
        if isinstance(instance.of, Class):
            yield from (Type(base, instance.of.frame) for base in instance.of.form.base_types)
