"""What the functions of a route take of the query and the body: by a schema, by a type, or key by key."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from contractlint.endpoints.model import Encoding
from contractlint.endpoints.payloads import inferred, informative
from contractlint.endpoints.servers.scripts.keys import (
    FORMS,
    filled_in,
    has_fallback,
    hides,
    key_of,
    tolerated,
    usage_in,
)
from contractlint.endpoints.servers.scripts.refusals import demands, is_always_stated
from contractlint.endpoints.servers.scripts.schemas import either, schemas_in
from contractlint.endpoints.servers.scripts.stated import (
    Part,
    Stated,
    all_optional,
    only_object,
    reshaped,
)
from contractlint.endpoints.servers.scripts.visits import (
    Visit,
)
from contractlint.endpoints.usage import Usage
from contractlint.evaluate.origins.search import mentions
from contractlint.evaluate.origins.values import Type
from contractlint.notations.typescript.declarations import TYPESCRIPT
from contractlint.notations.typescript.schema_values import schema_of
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Const, Field, Object, union
from contractlint.shapes.normal import normalize

_ASKS_THE_TYPE = re.compile(r"""(?i)(?:get|header)\(\s*['"]content-type""")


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
        return self._stated.is_form or any(handler.names_read & FORMS for handler in self._own)

    @property
    def only_encoding(self) -> Encoding | None:
        """Each of the Web API's readers fails on the other encoding. Express's parsers let it through."""
        names = {name for handler in self._own for name in handler.names_read}
        if not names.isdisjoint({"text", "body", "raw", "clone"}) or ("json" in names and self.is_form):
            return None
        frames = (frame for handler in self._own for frame in handler.reach)
        is_form = self._stated.is_form or "formData" in names
        if not (is_form or "json" in names) or any(
            mentions(frame.code.span, _ASKS_THE_TYPE) for frame in frames
        ):
            return None
        return "form" if is_form else "json"

    def is_enforced(self, part: Part) -> bool:
        return part in self._enforced

    def read(self, part: Part) -> Declaration | None:
        declared = self._declared(part)
        whole = only_object(declared.reads) if declared else None
        own = (
            {key for handler in (*self._around, *self._own) for key in filled_in(handler, part)}
            if whole
            else set()
        )
        if declared is None or whole is None or own.isdisjoint(whole.fields):
            return declared
        fields = {
            name: replace(field, optional=field.optional or name in own)
            for name, field in whole.fields.items()
        }
        return reshaped(declared, replace(whole, fields=fields))

    def _declared(self, part: Part) -> Declaration | None:
        usages = [usage_in(handler, part) for handler in self._own]
        keys = self._keys(part, usages)
        for check in self._stated.checks.get(part, ()):
            known = keys.get(check.name, check)
            keys[check.name] = replace(check, optional=check.optional and known.optional)
        if part in self._stated.schemas:
            schema = schema_of(self._stated.schemas[part], allows_literal=True)
        else:
            schema = either([found for handler in self._own for found in schemas_in(handler, part)])
        if schema:
            self._enforced.add(part)
            return _with_keys(schema, keys, self._in_path if part == "query" else set())
        if part in self._stated.schemas or not self._own:
            return None
        span = self._own[-1].frame.code.span
        escapes = any(usage.escapes for usage in usages) or any(hides(handler, part) for handler in self._own)
        is_open = escapes or not self._is_complete
        if stated := self._type(part, usages, is_read=is_open or bool(usages[-1].keys)):
            return _with_keys(self._as_used(stated, part, keys, escapes=escapes), keys, self._in_path)
        if is_open and not keys:
            return None
        return inferred("", Object(span, keys, Anything(span) if is_open else None))

    def _type(self, part: Part, usages: Sequence[Usage], *, is_read: bool) -> Declaration | None:
        """Where the value is cast more than once, each cast may name a share of its keys."""
        casts = [
            _cast(stated, handler)
            for handler, usage in zip(self._own, usages, strict=True)
            for stated in usage.types
        ]
        found = [stated for stated in (self._stated.type_of(part) if is_read else None, *casts) if stated]
        whole = only_object(found[0].reads) if found else None
        others = [shape for stated in found[1:] if (shape := only_object(stated.reads))]
        more = {
            name: replace(field, optional=True) for shape in others for name, field in shape.fields.items()
        }
        if whole and more.keys() - whole.fields.keys():
            return reshaped(found[0], replace(whole, fields=more | whole.fields))
        return next(iter(found), None)

    def _as_used(
        self, stated: Declaration, part: Part, keys: dict[str, Field], *, escapes: bool
    ) -> Declaration:
        """Nothing enforces a type, so a field is needed only if the code counts on it."""
        whole = only_object(stated.reads)
        if whole is None:
            return replace(stated, notation=TYPESCRIPT)
        spared = {key for handler in self._own for key in tolerated(handler, part)}
        fields = {
            name: replace(field, optional=True) if name in spared or not (escapes or name in keys) else field
            for name, field in whole.fields.items()
            if not (part == "query" and name in self._in_path)
        }
        for name, key in keys.items():
            if name in fields and not isinstance(key.shape, Anything):
                fields[name] = replace(fields[name], shape=key.shape)  # The handler refuses other values.
        extra = whole.extra or (Anything(whole.span) if escapes else None)
        return reshaped(replace(stated, notation=TYPESCRIPT), replace(whole, fields=fields, extra=extra))

    def _keys(self, part: Part, usages: Sequence[Usage]) -> dict[str, Field]:
        asked = [(key_of(demand.value, part), demand) for handler in self._own for demand in demands(handler)]
        required = {key for key, demand in asked if demand.is_required and not has_fallback(demand.value)}
        limits = {
            key: union(demand.value.span, *(Const(value.span, value.value) for value in demand.allowed))
            for key, demand in asked
            if demand.allowed
        }
        others = [usage_in(handler, part) for handler in self._around]
        read = (entry for usage in (*others, *usages) for entry in usage.keys.items())
        places = {path[0]: span for path, span in read if len(path) == 1}
        # A key that a loop checks is spelled only in its list.
        for key, demand in asked:
            if key and key in required:
                places.setdefault(key, demand.value.span)
        return {
            name: Field(name, span, limits.get(name) or Anything(span), optional=name not in required)
            for name, span in places.items()
            if name not in ("[]", "length") and not (part == "query" and name in self._in_path)
        }


def _cast(stated: Type, handler: Visit) -> Declaration | None:
    declared = informative(stated)
    # Text is what a helper takes in one of its cases, or what is still to be parsed.
    if declared is None or normalize(declared.reads).kinds.isdisjoint({"object", "array"}):
        return None
    if is_always_stated(stated, handler):
        return declared
    return all_optional(declared) if only_object(declared.reads) else None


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
    # A validator fills in a default before it looks for what is required.
    filled = (field for field in whole.fields.values() if field.default and not field.optional)
    changed |= {field.name: replace(field, optional=True) for field in filled}
    if not added and not changed:
        return declared
    return reshaped(declared, replace(whole, fields=whole.fields | added | changed))
