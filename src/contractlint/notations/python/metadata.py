"""What each item of `Annotated` says to the library that parses the type."""

import re
import sys

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.ir.form import (
    Call,
    Constant,
)
from contractlint.languages.python.idioms import (
    is_dotted_name,
)
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.straight_line import returned_by
from contractlint.notations.python.classes import try_class
from contractlint.notations.python.context import Context
from contractlint.notations.python.core_schemas import METHOD, core_schema
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.settings import POSITIONS, Hook, Settings, field_settings, from_keywords

_CUSTOM_CODE = {
    "pydantic.AfterValidator": "after",
    "pydantic.BeforeValidator": "before",
    "pydantic.WrapValidator": "wrap",
    "pydantic.PlainValidator": "plain",
    "pydantic.PlainSerializer": "serializer",
    "pydantic.WrapSerializer": "serializer",
    "annotated_types.Predicate": "predicate",
}
_MARKERS = {
    "pydantic.SkipValidation": "skip",
    "pydantic.Json": "json",
    "pydantic.EncodedStr": "narrows",
    "pydantic.EncodedBytes": "narrows",
    "pydantic.UuidVersion": "narrows",
    "pydantic.PathType": "narrows",
    "annotated_types.Timezone": "narrows",
    "annotated_types.Not": "narrows",
}
_WITHOUT_EFFECT = (
    *("pydantic.WithJsonSchema", "pydantic.SkipJsonSchema", "pydantic.Examples", "pydantic.Tag"),
    *("pydantic.SerializeAsAny", "pydantic.FailFast", "pydantic.AllowInfNan", "pydantic.NoDecode"),
    *("pydantic.ForceDecode", "annotated_types.Unit", "annotated_types.DocInfo"),
)
_FOR_OTHER_TOOLS = frozenset({"sqlalchemy", "typer", "fastapi", "strawberry", "langgraph", "beanie", "tyro"})
_CORE_SCHEMA = re.compile(r"pydantic\.[a-z]+_schema")
_OWN_METADATA = {
    "msgspec": ("msgspec.",),
    "pydantic": ("pydantic.", "annotated_types.", "typing.", "dataclasses."),
}


def settings_in(metadata: tuple[Expression, ...], context: Context) -> Settings:
    """Of all the items. A type that nothing parses takes only its description from them."""
    settings = Settings()
    for item in metadata:
        try:
            settings = settings.then(_settings_of(item, context))
        except InputError:
            if context.library:
                raise
    if context.library:
        return settings
    return Settings({name: value for name, value in settings.options.items() if name == "description"})


def _settings_of(item: Expression, context: Context) -> Settings:
    last = item.followed()
    name = last.callee().library_name()
    if name.startswith(("msgspec.", *_OWN_METADATA["pydantic"])):
        is_own = name.startswith(_OWN_METADATA.get(context.library or "", ("",)))
        is_read = context.config.dialect.reads_all_metadata or name.startswith(
            ("pydantic.Field", "pydantic.con")
        )
        return _of_library(name, last) if is_own and is_read else Settings()
    if settings := field_settings(last):
        return settings
    # Only Pydantic 2 asks an object that it does not know to build the schema.
    is_open = context.library == "pydantic" and context.config.dialect.reads_all_metadata
    return _of_stranger(item, last, context) if is_open else Settings()


def _of_library(name: str, item: Expression) -> Settings:
    if name in _CUSTOM_CODE and (function := item.keywords("func").get("func")):
        return Settings(hooks=(Hook(_CUSTOM_CODE[name], function, item, is_wrap="Wrap" in name),))
    if name == "pydantic.Strict":
        true = item.part(Constant(Span(item.span.source, item.span.end, item.span.end), True))
        return Settings({"strict": item.keywords("strict").get("strict", true)})
    if name in POSITIONS or name.startswith("pydantic.con") or _CORE_SCHEMA.fullmatch(name):
        return from_keywords(item.keywords(*POSITIONS.get(name, ())), name)
    if name in _WITHOUT_EFFECT or name.startswith(("typing.", "dataclasses.")):
        return Settings()
    return Settings(hooks=(Hook(_MARKERS.get(name, "opaque"), item, item),))


def _of_stranger(item: Expression, last: Expression, context: Context) -> Settings:
    opaque = Settings(hooks=(Hook("opaque", item, item),))
    if not isinstance(last.node, Call) and not is_dotted_name(last.node):
        return Settings()
    target, is_call = last.callee().target(), isinstance(last.node, Call)
    if not isinstance(target, Definition):
        library, _, name = last.callee().library_name().partition(".")
        is_known = library in sys.stdlib_module_names or library in _FOR_OTHER_TOOLS
        return Settings() if is_known or (name.islower() and not is_call) else opaque
    if target.kind == "class":
        return _of_instance(item, target) or Settings()
    if not is_call:
        return Settings()
    returned = returned_by(target, Expression)
    if returned is None:
        return opaque
    # What a function makes of its arguments is not followed.
    has_arguments = "()" not in target.whole_span.text.partition(":")[0]
    settings = Settings() if returned.callee().target() is target else _settings_of(returned, context)
    return opaque if has_arguments and (settings.options or settings.hooks) else settings


def _of_instance(item: Expression, definition: Definition) -> Settings | None:
    owner = try_class(definition)
    if owner and (method := owner.find(METHOD)):
        if core_schema(method).term:
            raise item.unreadable("replaces the schema of the type")
        return Settings(hooks=(Hook(core_schema(method).mode, item, item),))
    has_library_base = owner is None or (
        (owner.family == "plain" or owner.family == "dataclass")
        and any(not getattr(root, "name", "").startswith("builtins.") for root in owner.roots)
    )
    return Settings(hooks=(Hook("opaque", item, item),)) if has_library_base else None
