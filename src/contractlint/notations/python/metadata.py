"""What each item of `Annotated` says to the library that parses the type."""

import re

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.ir.form import (
    Constant,
)
from contractlint.notations.python.context import Context
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.settings import POSITIONS, Hook, Settings, field_settings, from_keywords
from contractlint.notations.python.table import parser_with_origin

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
_CORE_SCHEMA = re.compile(r"pydantic\.[a-z]+_schema")
_STANDARD_METADATA = ("typing.", "dataclasses.")


def settings_in(metadata: tuple[Expression, ...], context: Context) -> Settings:
    """What all the items say together. A type that nothing parses takes only its description from them."""
    settings = Settings()
    for item in metadata:
        try:
            settings = settings.then(settings_of_item(item, context))
        except InputError:
            if context.library:
                raise
    if context.library:
        return settings
    return Settings({name: value for name, value in settings.options.items() if name == "description"})


def settings_of_item(item: Expression, context: Context) -> Settings:
    last = item.followed()
    name = last.callee().library_name()
    if parser_with_origin(name) or name.startswith(_STANDARD_METADATA):
        is_own = context.library is None or name.startswith(context.library.metadata_origins)
        is_read = context.config.dialect.reads_all_metadata or name.startswith(
            ("pydantic.Field", "pydantic.con")
        )
        return _of_library(name, last) if is_own and is_read else Settings()
    if settings := field_settings(last):
        return settings
    return context.library.custom_metadata(item, context) if context.library else Settings()


def _of_library(name: str, item: Expression) -> Settings:
    if name in _CUSTOM_CODE and (function := item.keywords("func").get("func")):
        return Settings(hooks=(Hook(_CUSTOM_CODE[name], function, item, is_wrap="Wrap" in name),))
    if name == "pydantic.Strict":
        true = item.part(Constant(Span(item.span.source, item.span.end, item.span.end), True))
        return Settings({"strict": item.keywords("strict").get("strict", true)})
    if name in POSITIONS or name.startswith("pydantic.con") or _CORE_SCHEMA.fullmatch(name):
        return from_keywords(item.keywords(*POSITIONS.get(name, ())), name)
    if name in _WITHOUT_EFFECT or name.startswith(_STANDARD_METADATA):
        return Settings()
    return Settings(hooks=(Hook(_MARKERS.get(name, "opaque"), item, item),))
