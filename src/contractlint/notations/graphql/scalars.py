"""The JSON of a custom scalar. The server decides it, so it is known only where something else tells."""

import re

from contractlint.core.source import Span
from contractlint.languages.table import language_of
from contractlint.notations.graphql.codegen import Codegen
from contractlint.notations.graphql.schema import Part, Schema, directive_argument
from contractlint.notations.scalar_types import Maker, implied, integer, not_evaluated
from contractlint.project.checkout import Project
from contractlint.shapes.model import (
    Anything,
    Boolean,
    Coerced,
    Foreign,
    Number,
    Object,
    Shape,
    String,
    Unchecked,
)

BUILT_IN: dict[str, Maker] = {
    "String": String,
    "Boolean": Boolean,
    "Int": integer(32),
    "Float": Number,
    "ID": lambda span: Coerced(span, String(span), lambda probe: type(probe) is int),
}
_COMMON: dict[str, Maker] = {
    **dict.fromkeys(("DateTime", "DateTimeISO", "ISO8601DateTime", "AWSDateTime"), implied("date-time")),
    **dict.fromkeys(("Time", "ISO8601Date", "LocalDate", "LocalTime", "LocalDateTime", "JSONString"), String),
    **dict.fromkeys(("timestamptz", "timestamp", "timetz", "date", "citext"), String),
    **dict.fromkeys(("AWSDate", "AWSTime", "AWSJSON", "AWSPhone", "AWSIPAddress"), String),
    **dict.fromkeys(("HTML", "Base64String", "PreciseDateTime", "X509Certificate"), String),
    **dict.fromkeys(("GitObjectID", "GitRefname", "GitSSHRemote", "GitTimestamp"), String),
    **dict.fromkeys(("Datetime", "NaiveDate", "NaiveTime", "NaiveDateTime", "OffsetDateTime"), String),
    **dict.fromkeys(("Cursor", "Email", "JsonString", "Base64", "ObjectID", "ObjectId"), String),
    **dict.fromkeys(("JSON", "Json", "json", "jsonb", "Any", "GenericScalar"), Anything),
    **dict.fromkeys(("JSONObject", "JsonObject", "Map"), lambda span: Object(span, extra=Anything(span))),
    **dict.fromkeys(("URL", "Url", "URI", "AWSURL"), implied("uri")),
    **dict.fromkeys(("EmailAddress", "AWSEmail"), implied("email")),
    **dict.fromkeys(("UUID", "Uuid", "UUID4", "uuid"), implied("uuid")),
    **dict.fromkeys(("Int64", "SafeInt", "AWSTimestamp"), integer()),
    "Upload": lambda span: Foreign(span, "File"),
}
"""The libraries and services that have a scalar of such a name agree on its JSON. On `Date` they do not."""
_SPECIFIED: dict[str, Maker] = {
    r"rfc3339|/date-time\b|/local-date\b": String,
    r"rfc(?:4122|9562)": implied("uuid"),
    r"rfc3986|url\.spec\.whatwg\.org": implied("uri"),
    r"ECMA-404|rfc8259": Anything,
}
"""By the address in `@specifiedBy`."""
_DESCRIBES_TEXT = re.compile(
    r"\bISO[- ]?8601|\bRFC[- ]?3339|\bYYYY-MM-DD"
    r"|\bas an? (?:[\w-]+ )?string\b|^\s*an? (?:[\w-]+ ){0,3}string\b",
    re.I,
)
_DESCRIBES_MORE = re.compile(
    r"\b(?:maps?|arrays?|lists?|objects?|unix|epoch|milliseconds|either|optionally)\b"
    r"|\b(?:number|integer|int|float)s? or\b|\bor (?:as )?(?:an? )?(?:number|integer|int|float)",
    re.I,
)


def custom_scalar(
    project: Project, name: str, at: Span, parts: list[Part], *, is_input: bool
) -> Shape | None:
    """What is usual for the name holds, unless the checkout says that it is a number and not a string."""
    usual = _specified(parts) or _COMMON.get(name)
    known = usual(at) if usual else _from_the_server(project, name, at, parts, is_input=is_input)
    stated = project.service(Codegen).scalar(name, at.source.path, is_input=is_input)
    if stated is None and known is None and parts:
        return _of_the_original(project, parts[0], is_input=is_input) or _described(parts[0])
    if stated is None or (known and not (isinstance(known, String) and isinstance(stated, Number))):
        return known
    return not_evaluated(at, stated, f"what else the scalar `{name}` refuses") if is_input else stated


def _of_the_original(project: Project, scalar: Part, *, is_input: bool) -> Shape | None:
    """A copy of a schema may have lost its directives, and the server's config does not list it."""
    for other in project.service(Schema).originals(scalar):
        at, make = other.span(), _specified([other])
        if (
            found := make(at)
            if make
            else _from_the_server(project, other.name, at, [other], is_input=is_input)
        ):
            return found
    return None


def _described(scalar: Part) -> Shape | None:
    """The specification has a scalar described in prose, if not by an address. Prose is only a hint."""
    description = getattr(scalar.node, "description", None)
    text = " ".join(description.value.split()) if description else ""
    if not _DESCRIBES_TEXT.search(text) or _DESCRIBES_MORE.search(text):
        return None
    reason = f"only its description says that the scalar `{scalar.name}` is a string"
    return Unchecked(scalar.span(), String(scalar.span()), "refinement", reason=reason)


def _from_the_server(
    project: Project, name: str, at: Span, parts: list[Part], *, is_input: bool
) -> Shape | None:
    # Most schemas have no such scalar, and pay for no reader of code.
    from contractlint.notations.graphql.gqlgen import bound_scalar
    from contractlint.notations.graphql.graphene import derived_scalar
    from contractlint.notations.graphql.scripts import scripted_scalar

    if bound := bound_scalar(project, name, at, parts, is_input=is_input):
        return bound
    paths = [
        path for path in project.files if (language := language_of(path)) and language.name == "typescript"
    ]
    scripted = scripted_scalar(project, paths, name, at, is_input=is_input)
    return scripted or derived_scalar(project, name, at, is_input=is_input)


def _specified(parts: list[Part]) -> Maker | None:
    address = "".join(directive_argument(parts, "specifiedBy"))
    return next((make for sign, make in _SPECIFIED.items() if re.search(sign, address, re.I)), None)
