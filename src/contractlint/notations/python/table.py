"""The Python libraries that declare classes with fields. A class goes to the row of its base.

To add a library, write a module with a reader for its classes, and add a `Family` for it here. If it also
parses plain types, give it a `Parser` too. Code is named as text, so it is imported only when it is needed.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from msgspec import Struct

from contractlint.languages.python.libraries import ENUM_BASES

DUMP_METHODS = ("model_dump_json", "model_dump", "json", "dict")
"""The methods that write a model, the one nearest to JSON first."""
_AFTER_INIT = {"__post_init__": "after", "__attrs_post_init__": "after"}


class Parser(Struct, frozen=True, eq=False, kw_only=True):
    """A library that checks values against types while the program runs."""

    library: str
    """Its instance of `Library`."""
    origins: tuple[str, ...]
    """A type or an item of `Annotated` whose name starts with one of these belongs to it."""
    decorators: tuple[str, ...] = ()
    """These make it parse a class of any family."""


class Family(Struct, frozen=True, eq=False, kw_only=True):
    """A kind of class, told by the canonical name of a base or of a decorator."""

    reader: str = ""
    """A class that takes a builder, a term and a context, and has `views`, as `Record` does."""
    bases: tuple[str, ...] = ()
    decorators: tuple[str, ...] = ()
    parser: Parser | None = None
    class_keywords: tuple[str, ...] | None = None
    """All that may stand among its bases, if there is such a list."""
    hook_methods: Mapping[str, str] = {}
    """The methods that are called with no decorator, and the mode of each."""
    keywords_are_config: bool = False
    takes_fields_from_mixins: bool = False
    has_private_attributes: bool = False
    """A name that starts with an underscore is no field."""
    final_is_constant: bool = False
    """An attribute that is `Final` and has a value is no field."""
    inherits_defaults: bool = False
    """A field that is declared again keeps its default."""
    is_plain_dict: bool = False
    runs_hooks_without_parser: bool = False


PYDANTIC = Parser(
    library="contractlint.notations.python.pydantic.library:PYDANTIC",
    origins=("pydantic.", "annotated_types."),
    decorators=("pydantic.dataclass",),
)
MSGSPEC = Parser(library="contractlint.notations.python.msgspec_structs:MSGSPEC", origins=("msgspec.",))
PARSERS = (PYDANTIC, MSGSPEC)

ENUM = Family(bases=ENUM_BASES)
PLAIN = Family(has_private_attributes=True)
"""Any class that no row claims."""
FAMILIES = (
    ENUM,
    Family(
        reader="contractlint.notations.python.pydantic.models:PydanticModel",
        bases=("pydantic.BaseModel", "pydantic.BaseSettings", "pydantic.RootModel", "pydantic.create_model"),
        parser=PYDANTIC,
        hook_methods={
            "model_post_init": "after",
            **dict.fromkeys(
                ("__init__", "model_validate", "model_validate_json", "parse_obj", "parse_raw"), "init"
            ),
            **dict.fromkeys(DUMP_METHODS, "dump"),
        },
        keywords_are_config=True,
        takes_fields_from_mixins=True,
        has_private_attributes=True,
        final_is_constant=True,
    ),
    Family(
        reader="contractlint.notations.python.msgspec_structs:MsgspecStruct",
        bases=("msgspec.Struct",),
        parser=MSGSPEC,
        class_keywords=(
            *(
                "tag",
                "tag_field",
                "rename",
                "omit_defaults",
                "forbid_unknown_fields",
                "array_like",
                "frozen",
                "eq",
            ),
            *("order", "kw_only", "repr_omit_defaults", "gc", "weakref", "dict", "cache_hash", "metaclass"),
        ),
        hook_methods=_AFTER_INIT,
    ),
    Family(
        reader="contractlint.notations.python.standard_classes:TypedDictRecord",
        bases=("typing.TypedDict",),
        class_keywords=("total", "closed", "extra_items"),
        is_plain_dict=True,
    ),
    Family(
        reader="contractlint.notations.python.standard_classes:NamedTupleRecord", bases=("typing.NamedTuple",)
    ),
    Family(
        reader="contractlint.notations.python.standard_classes:DataclassRecord",
        decorators=("dataclasses.dataclass", *PYDANTIC.decorators),
        hook_methods=_AFTER_INIT | {"__post_init_post_parse__": "after"},
        inherits_defaults=True,
        runs_hooks_without_parser=True,
    ),
)


def family_with_base(name: str) -> Family | None:
    return next((family for family in FAMILIES if name in family.bases), None)


def parser_with_origin(name: str) -> Parser | None:
    return next((parser for parser in PARSERS if name.startswith(parser.origins)), None)


def load(reference: str) -> Any:
    """The code that a row names."""
    return resolve_name(reference)
