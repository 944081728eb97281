"""What the functions of a route take of the query and the body: by a schema, by a type, or key by key."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from contractlint.endpoints.payloads import inferred, informative
from contractlint.endpoints.servers.scripts.refusals import demands
from contractlint.endpoints.servers.scripts.stated import (
    Part,
    Stated,
    member_declaration,
    only_object,
    reshaped,
)
from contractlint.endpoints.servers.scripts.visits import (
    Visit,
    is_body,
    is_own_url,
    is_query,
    is_request,
    request_names,
)
from contractlint.endpoints.usage import Usage, usage_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import closures, is_from, library_names, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Attribute, Origin, Record, Result, Site, alternatives
from contractlint.notations.typescript.schema_values import PARSING_NAMES, parsed_by, schema_of
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Const, Field, Object, union
from contractlint.shapes.normal import normalize

_RECOGNISERS: dict[Part, Callable[[Origin], bool]] = {"query": is_query, "body": is_body}
_FORMS = frozenset({"formData", "parseBody", "file", "files", "parts", "saveRequestFiles", "isMultipart"})
_UNREAD: dict[Part, frozenset[str]] = {
    "query": frozenset({"originalUrl", "raw", "valid"}),
    "body": (_FORMS - {"formData", "parseBody"})
    | {"raw", "rawBody", "text", "blob", "arrayBuffer", "pipe", "on", "valid"},
}
"""The members of a request through which a part is read in ways that are not followed."""


class RequestReader:
    def __init__(
        self,
        own: Sequence[Visit],
        around: Sequence[Visit],
        stated: Stated,
        in_path: set[str],
        *,
        is_complete: bool,
    ) -> None:
        """`is_complete` says that no function of the route is a library's, which might read anything."""
        self._own, self._around, self._stated, self._in_path = own, around, stated, in_path
        self._is_complete = is_complete
        self._enforced: set[Part] = set()

    @property
    def is_form(self) -> bool:
        return self._stated.is_form or any(handler.names_read & _FORMS for handler in self._own)

    def is_enforced(self, part: Part) -> bool:
        return part in self._enforced

    def read(self, part: Part) -> Declaration | None:
        usages = [_usage(handler, part) for handler in self._own]
        keys = self._keys(part, usages)
        if part in self._stated.schemas:
            schema = schema_of(self._stated.schemas[part], allows_literal=True)
        else:
            schema = _either([found for handler in self._own for found in _schemas(handler, part)])
        if schema:
            self._enforced.add(part)
            return _with_keys(schema, keys, self._in_path if part == "query" else set())
        if part in self._stated.schemas or not self._own:
            return None
        casts = (informative(stated) for usage in usages for stated in usage.types)
        is_read = (
            any(usage.keys or usage.escapes or usage.types for usage in usages[-1:]) or not self._is_complete
        )
        if stated := (is_read and self._stated.type_of(part)) or next(filter(None, casts), None):
            return _with_keys(stated, keys, self._in_path)
        span = self._own[-1].frame.code.span
        is_open = (
            not self._is_complete
            or any(usage.escapes for usage in usages)
            or any(_hides(handler, part) for handler in self._own)
        )
        if is_open and not keys:
            return None
        return inferred("", Object(span, keys, Anything(span) if is_open else None))

    def _keys(self, part: Part, usages: Sequence[Usage]) -> dict[str, Field]:
        asked = [
            (_key_of(demand.value, part), demand) for handler in self._own for demand in demands(handler)
        ]
        required = {key for key, demand in asked if demand.is_required and not _has_fallback(demand.value)}
        limits = {
            key: union(demand.value.span, *(Const(value.span, value.value) for value in demand.allowed))
            for key, demand in asked
            if demand.allowed
        }
        others = [_usage(handler, part) for handler in self._around]
        return {
            path[0]: Field(
                path[0], span, limits.get(path[0]) or Anything(span), optional=path[0] not in required
            )
            for usage in (*others, *usages)
            for path, span in usage.keys.items()
            if len(path) == 1
            and path[0] not in ("[]", "length")
            and not (part == "query" and path[0] in self._in_path)
        }


def _usage(handler: Visit, part: Part) -> Usage:
    known: dict[Part, Usage] = handler.__dict__.setdefault("usages", {})
    if part not in known:
        usage = known[part] = usage_of(
            handler.reach, _RECOGNISERS[part], is_understood=_only_looks, runs=handler.runs
        )
        usage.escapes |= handler.is_cut_short or ("[]",) in usage.keys or ("length",) in usage.keys
        for site in handler.sites if part == "query" else ():
            if key := _query_key(site):
                usage.keys.setdefault((key,), site.span)
        for site in handler.sites if part == "body" else ():
            if site.form.type_arguments and is_body(site.frame.trace(site.form)):
                usage.types += site.type_arguments[:1]
    return known[part]


def _has_fallback(value: Origin) -> bool:
    """As in `body.name ?? query.name`. The `undefined` that `body?.name` may give is none."""
    return sum(not is_absent(found) for found in alternatives(value) if not _is_of_empty(found)) > 1


def _is_of_empty(value: Origin) -> bool:
    return isinstance(value, Attribute) and isinstance(value.owner, Record)


def _only_looks(site: Site) -> bool:
    return is_from(site.callee, "Object.fromEntries", "JSON.parse") or any(
        name.startswith("console.") for name in library_names(site.callee)
    )


def _query_key(site: Site) -> str | None:
    """Hono reads one key by `query("page")`."""
    if callee_name(site.form) not in ("query", "queries"):
        return None
    is_getter = request_names(site.callee) & {"%request.query", "%request.queries"}
    return string(site.argument(0)) if is_getter else None


def _key_of(origin: Origin, part: Part) -> str | None:
    """The key whose value this is."""
    for option in alternatives(origin):
        if isinstance(option, Attribute) and _RECOGNISERS[part](option.owner):
            return option.name
        if isinstance(option, Result) and isinstance(callee := option.site.callee, Attribute):
            if callee.name == "get" and _RECOGNISERS[part](callee.owner):
                return string(option.site.argument(0))
            if part == "query":
                return _query_key(option.site)
    return None


def _hides(handler: Visit, part: Part) -> bool:
    """Whether the request, or a raw form of this part, goes where it is not followed."""
    if handler.names_read & _UNREAD[part]:
        return True
    if part == "query" and handler.names_read & {"url", "nextUrl"} and not _usage(handler, part).keys:
        return True
    for site in handler.sites:
        if not closures(site.callee) and not _only_looks(site) and not is_from(site.callee, "URL", "url.URL"):
            given = [inner for argument in site.positional for inner in (argument, *_inside(argument))]
            if any(is_request(value) or (part == "query" and is_own_url(value)) for value in given):
                return True
        if part == "query" and callee_name(site.form) in ("query", "queries"):
            is_getter = request_names(site.callee) & {"%request.query", "%request.queries"}
            if is_getter and not _query_key(site) and not is_query(site.frame.trace(site.form)):
                return True
    return False


def _inside(origin: Origin) -> list[Origin]:
    if not isinstance(origin, Record):
        return []
    contents = contents_of(origin)
    return [*contents.others, *(entry.value for entry in contents.entries.values())]


def _schemas(handler: Visit, part: Part) -> Iterator[Declaration]:
    for site in handler.sites:
        if callee_name(site.form) in PARSING_NAMES and (parsed := parsed_by(site)):
            yield from filter(None, [_schema_of_part(*parsed, part)])


def _schema_of_part(schema: Declaration, given: Origin, part: Part) -> Declaration | None:
    """What a schema asks of one part, when it parses that part or an object that is made from it."""
    is_part = _RECOGNISERS[part]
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
        if (key := _key_of(entry.value, part)) and (field := whole.fields.get(name))
    }
    return reshaped(schema, Object(whole.span, picked)) if picked else None


def _tolerates_absence(value: Origin, field: Field) -> bool:
    """There is a fallback, or the schema takes the null that `get` gives for a key which is not there."""
    normal = normalize(field.shape)
    return _has_fallback(value) or bool(normal.coercions) or "null" in normal.kinds


def _either(schemas: Sequence[Declaration]) -> Declaration | None:
    """Several schemas stand in different branches, or each takes a share of the keys."""
    distinct = list({schema.reads: schema for schema in schemas}.values())
    if len(distinct) < 2:
        return next(iter(distinct), None)
    first = distinct[0]
    return reshaped(first, union(first.span, *(schema.reads for schema in distinct)))


def _with_keys(declared: Declaration, keys: dict[str, Field], in_path: set[str]) -> Declaration:
    """Keys may also be read past a schema or a type, and some fields of it may come from the path."""
    whole = only_object(declared.reads)
    if whole is None:
        return declared
    added = {} if whole.strict else {name: key for name, key in keys.items() if name not in whole.fields}
    changed = {
        name: replace(field, optional=name in in_path)
        for name, field in whole.fields.items()
        if name in in_path
        or (field.optional and name in keys and not keys[name].optional and not field.default)
    }
    if not added and not changed:
        return declared
    return reshaped(declared, replace(whole, fields=whole.fields | added | changed))
