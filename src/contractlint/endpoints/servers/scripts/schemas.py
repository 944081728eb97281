"""The schemas with which a handler, or middleware of the project, parses the query and the body."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from contractlint.endpoints.servers.scripts.chained import VALIDATING_NAMES, validated_by
from contractlint.endpoints.servers.scripts.keys import (
    RECOGNISERS,
    has_fallback,
    key_of,
)
from contractlint.endpoints.servers.scripts.refusals import is_bypassed, is_failure_ignored
from contractlint.endpoints.servers.scripts.stated import (
    Part,
    all_optional,
    member_declaration,
    only_object,
    reshaped,
)
from contractlint.endpoints.servers.scripts.visits import (
    Visit,
    is_request,
)
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import call_sites, callee_name
from contractlint.evaluate.origins.values import Origin, Record, alternatives
from contractlint.notations.typescript.schema_values import PARSING_NAMES, parsed_by
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Field, Object, union
from contractlint.shapes.normal import normalize


def schemas_in(handler: Visit, part: Part) -> Iterator[Declaration]:
    calls = {
        site.form for site in handler.sites if callee_name(site.form) in PARSING_NAMES | VALIDATING_NAMES
    }
    # A loop over the parts of the request gives one site for each.
    for site in (site for frame in handler.reach for site in call_sites(frame, calls.__contains__)):
        if parsed := parsed_by(site) or validated_by(site):
            # A helper may parse the query of a GET and the body of any other request with one call.
            is_either = all(is_part(parsed[1]) for is_part in RECOGNISERS.values())
            if not is_either or (handler.method and (handler.method == "GET") == (part == "query")):
                for schema in filter(None, [_schema_of_part(*parsed, part)]):
                    if is_failure_ignored(site, handler):
                        yield _keys_only(schema)
                    else:
                        yield all_optional(schema) if is_bypassed(site, handler) else schema


def _keys_only(schema: Declaration) -> Declaration:
    """A schema that refuses nothing still says which keys are read."""
    whole = only_object(schema.reads)
    if whole is None:
        return reshaped(schema, Anything(schema.span))
    fields = {
        name: Field(name, field.span, Anything(field.span), True) for name, field in whole.fields.items()
    }
    return reshaped(schema, Object(whole.span, fields, whole.extra))


def _schema_of_part(schema: Declaration, given: Origin, part: Part) -> Declaration | None:
    """What a schema asks of one part, when it parses that part or an object that is made from it."""
    is_part = RECOGNISERS[part]
    if is_part(given):
        return schema
    if is_request(given):
        return member_declaration(schema, part)
    match alternatives(given):
        case [Record() as record]:
            contents = contents_of(record)
        case _:
            return None
    for name, entry in contents.entries.items():
        if is_part(entry.value):
            return member_declaration(schema, name)
    whole = only_object(schema.reads)
    if whole is None:
        return None
    if any(map(is_part, contents.others)):
        # Another spread, such as the path's parameters, may fill any field.
        is_mixed = len(contents.others) > 1
        fields = {
            name: replace(field, optional=True) if is_mixed else field
            for name, field in whole.fields.items()
            if name not in contents.entries
        }
        return reshaped(schema, replace(whole, fields=fields))
    picked = {
        key: replace(field, name=key, optional=field.optional or _tolerates_absence(entry.value, field))
        for name, entry in contents.entries.items()
        if (key := key_of(entry.value, part)) and (field := whole.fields.get(name))
    }
    return reshaped(schema, Object(whole.span, picked)) if picked else None


def _tolerates_absence(value: Origin, field: Field) -> bool:
    """There is a fallback, or the schema takes the null that `get` gives for a key which is not there."""
    normal = normalize(field.shape)
    return has_fallback(value) or bool(normal.coercions) or "null" in normal.kinds


def either(schemas: Sequence[Declaration]) -> Declaration | None:
    """Several schemas stand in different branches, or each takes a share of the keys."""
    distinct = list({schema.reads: schema for schema in schemas}.values())
    if len(distinct) < 2:
        return next(iter(distinct), None)
    first = distinct[0]
    return reshaped(first, union(first.span, *(schema.reads for schema in distinct)))
