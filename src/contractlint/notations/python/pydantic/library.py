"""What Pydantic adds to the meaning of the types that it parses."""

from contractlint.notations.python.classes import Class
from contractlint.notations.python.context import Config, Context, CustomSchema, Library
from contractlint.notations.python.custom_code.hooks import name_of
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.pydantic.aliases import field_names
from contractlint.notations.python.pydantic.config import config_of
from contractlint.notations.python.pydantic.core_schemas import METHOD, core_schema
from contractlint.notations.python.pydantic.custom_metadata import custom_settings
from contractlint.notations.python.settings import Hook, Names, Settings
from contractlint.shapes.declarations import Notation


class Pydantic(Library):
    notation = Notation("Pydantic", "parser", has_limits=True)
    metadata_origins = ("pydantic.", "annotated_types.", "typing.", "dataclasses.")
    coerces = True
    extra_attribute = "__pydantic_extra__"

    def config_for(self, owner: Class, outer: Config) -> Config:
        return config_of(owner) if owner.parser or owner.config else outer

    def field_names(self, name: str, settings: Settings, config: Config) -> Names:
        return field_names(name, settings, config)

    def custom_metadata(self, item: Expression, context: Context) -> Settings:
        # Only version 2 asks an object that it does not know to build the schema.
        return custom_settings(item, context) if context.config.dialect.reads_all_metadata else Settings()

    def custom_schema(self, declared: Class) -> CustomSchema | None:
        method = declared.find(METHOD) or declared.find("__get_validators__")
        if method is None:
            return None
        # A model's own method mostly adjusts the schema that the handler gives, as a validator would.
        only_adjusts = declared.family.parser is not None and "handler(" in method.whole_span.text
        if only_adjusts or method.name != METHOD:
            return CustomSchema(None, Hook("opaque", method, name_of(method)))
        schema = core_schema(method)
        return CustomSchema(schema.term, Hook(schema.mode, method, name_of(method)))


PYDANTIC = Pydantic()
