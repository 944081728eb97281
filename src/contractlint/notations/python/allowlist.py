"""All that a declaration may carry. What is not listed here is never taken to be harmless."""

import re
import sys

from contractlint.core.errors import InputError, Unreadable
from contractlint.ir import form
from contractlint.ir.form import (
    Call,
)
from contractlint.languages.python.idioms import (
    attribute_in,
)
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.classes import Class
from contractlint.notations.python.custom_code.functions import Function, function_of
from contractlint.notations.python.custom_code.places import Place
from contractlint.notations.python.custom_code.usage import returns_only
from contractlint.notations.python.expressions import Expression, decorators_of
from contractlint.notations.python.table import Family


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CONFIG_THAT_IS_READ = _words("""
    strict extra alias_generator populate_by_name validate_by_name validate_by_alias coerce_numbers_to_str
    str_strip_whitespace str_min_length str_max_length ser_json_timedelta ser_json_temporal validate_default
    json_encoders fields allow_population_by_field_name min_anystr_length max_anystr_length
    anystr_strip_whitespace validate_all json_dumps json_loads""")
_CONFIG_WITHOUT_EFFECT = _words("""
    title model_title_generator field_title_generator frozen use_enum_values validate_assignment
    arbitrary_types_allowed from_attributes loc_by_alias ignored_types allow_inf_nan json_schema_extra
    revalidate_instances val_temporal_unit ser_json_bytes ser_json_inf_nan validate_return
    hide_input_in_errors defer_build plugin_settings json_schema_serialization_defaults_required
    json_schema_mode_override regex_engine validation_error_cause use_attribute_docstrings cache_strings
    serialize_by_alias url_preserve_empty_path polymorphic_serialization str_to_lower str_to_upper
    anystr_lower anystr_upper allow_mutation error_msg_templates orm_mode getter_dict keep_untouched
    schema_extra underscore_attrs_are_private copy_on_model_validation smart_union post_init_call
    table registry metaclass case_sensitive nested_model_default_partial_update enable_decoding
    customise_sources read_from_attributes read_with_orm_mode init repr eq order unsafe_hash kw_only slots
    protected_namespaces""")
"""On which JSON values a model takes, and on the shape of what it writes."""
_SOURCES_OF_SETTINGS = ("env_", "cli_", "secrets_", "json_file", "yaml_", "toml_", "pyproject_", "dotenv_")
_CONFIG_THAT_NARROWS = _words("val_json_bytes")
_CONFIG_THAT_REBUILDS = _words("schema_generator prepare_field get_field_info")
KNOWN_CONFIG = _CONFIG_THAT_IS_READ | _CONFIG_WITHOUT_EFFECT | _CONFIG_THAT_NARROWS | _CONFIG_THAT_REBUILDS
_METACLASSES = (
    "abc.ABCMeta",
    "enum.EnumMeta",
    "enum.EnumType",
    "pydantic.ModelMetaclass",
    "msgspec.StructMeta",
)
_CLASS_DECORATORS = _words("""
    dataclasses.dataclass pydantic.dataclass pydantic.with_config typing.final typing.deprecated
    warnings.deprecated deprecated.deprecated typing.dataclass_transform typing.runtime_checkable
    typing.type_check_only typing.no_type_check functools.total_ordering enum.unique enum.verify
    enum.global_enum dataclasses_json.dataclass_json beartype.beartype typeguard.typechecked
    strawberry.enum strawberry.type strawberry.input""")
_CHANGE_FIELDS = ("letter_case", "field_transformer", "these", "undefined")
_HOOKS_INTO_CLASS = ("__init_subclass__", "__pydantic_init_subclass__", "__pydantic_on_complete__")
_INTERNALS = r"model_fields|__fields__|__pydantic_\w+|__annotations__|model_config|__config__"
_REBUILDS = re.compile(
    rf"model_rebuild\(force|(?:{_INTERNALS})(?:\[[^\n]*\])?(?:\.\w+)?(?: *\|?=[^=]|\.(?:update|pop)\()"
    r"|\.(?:\w*alias|default|annotation|required|exclude|allow_none) *=[^=]"
)


def require_understood(declared: Class) -> None:
    """Raises if the class, or one of its ancestors, carries something that may change its fields."""
    for ancestor in declared.lineage:
        owner = ancestor.declared
        for decorator in decorators_of(owner.definition):
            _require_known_decorator(decorator)
        _require_known_keywords(owner, declared.family)
        _require_no_surgery(owner)
    for name, value in declared.config.items():
        is_custom_codec = name in ("json_dumps", "json_loads") and not _is_json_codec(value)
        if is_custom_codec or (name in _CONFIG_THAT_REBUILDS and not value.is_none):
            raise Unreadable(
                f"the setting `{name}` changes the fields in a way that is not understood", value.span
            )


def unread_config(declared: Class) -> dict[str, Expression]:
    """Settings that may narrow what it reads. A later Pydantic may act on one that is unknown today."""
    return {
        name: value
        for name, value in declared.config.items()
        if name in _CONFIG_THAT_NARROWS
        or not (name in KNOWN_CONFIG or name.startswith(("_", *_SOURCES_OF_SETTINGS)))
    }


def _require_known_decorator(decorator: Expression) -> None:
    if decorator.callee().library_name() in _CLASS_DECORATORS:
        if any(name in _CHANGE_FIELDS for name in decorator.keywords()):
            raise decorator.unreadable("changes the fields in a way that is not understood")
        return
    try:
        function = function_of(decorator.callee())
    except InputError:
        function = None
    if function is None or not _only_registers(function, is_factory=isinstance(decorator.node, Call)):
        raise decorator.unreadable("is a decorator that is not known, and may change the class")


def _only_registers(function: Function, *, is_factory: bool) -> bool:
    """Whether a decorator gives back the class as it got it."""
    if is_factory:
        inner = [
            place.node
            for place in function.places
            if isinstance(place.node, form.Function) and place.node.name
        ]
        return len(inner) == 1 and _only_registers(
            Function(function.scope.module, inner[0], None), is_factory=False
        )
    subject = function.subject
    if not returns_only(function, subject) or re.search(_INTERNALS, function.node.span.text):
        return False
    return all(_leaves_class_alone(function, use) for use in function.uses(subject))


def _leaves_class_alone(function: Function, use: Place) -> bool:
    if (attribute := attribute_in(use.parent)) and use.outer.assigned_value:
        return attribute.startswith("_") or attribute.isupper()
    call = use.call_taking_it
    if call is None:
        return use.assigned_value is None
    if attribute_in(call.callee) in ("append", "add", "setdefault") or isinstance(call.callee, form.Builtin):
        return True
    name = function.library_name(call.callee)
    return name.partition(".")[0] in sys.stdlib_module_names and not name.endswith(("setattr", "delattr"))


def _require_known_keywords(owner: Class, family: Family) -> None:
    if owner.call:
        if stated := owner.keywords.get("__validators__") or owner.keywords.get("__cls_kwargs__"):
            raise stated.unreadable("adds to the model in a way that is not understood")
        return
    for name, value in owner.keywords.items():
        if name == "metaclass" and not _is_plain_metaclass(value):
            raise value.unreadable("is a metaclass, which may change the class")
        if family.class_keywords is not None and name not in family.class_keywords:
            raise Unreadable(f"the class keyword `{name}` is not known", value.span)


def _is_plain_metaclass(value: Expression) -> bool:
    """One of the project's own is, unless it has a hand in making the class or its instances."""
    target = value.target()
    if not isinstance(target, Definition):
        return value.library_name() in _METACLASSES
    return not {"__new__", "__init__", "__call__", "__prepare__"} & target.members.bindings.by_name.keys()


def _require_no_surgery(owner: Class) -> None:
    """Raises if code changes the class after it is made, as `Model.model_fields["a"].alias = "b"` does."""
    definition = owner.definition
    for name in _HOOKS_INTO_CLASS:
        method = definition.members.own(name) if name in definition.members.bindings.by_name else None
        if isinstance(method, Definition) and _REBUILDS.search(method.whole_span.text):
            raise Unreadable(f"`{name}` changes the fields in a way that is not understood", method.span)
    source = definition.module.source
    start = source.text.find(f"\n{definition.name}.", definition.statement.end - 1)
    while start >= 0:
        end = source.text.find("\n", start + 1)
        line = source.span(start + 1, len(source.text) if end < 0 else end)
        if "model_rebuild" not in line.text and _REBUILDS.search(line.text):
            raise Unreadable(f"this changes `{definition.name}` in a way that is not understood", line)
        start = source.text.find(f"\n{definition.name}.", start + 1)


def _is_json_codec(value: Expression) -> bool:
    """A JSON library's own function, or one that only passes the value on to it."""
    function = function_of(value)
    if function is None:
        return value.library_name().endswith(("json.dumps", "json.loads"))
    calls = [use.call_taking_it for use in function.uses(function.subject)]
    return all(
        call and function.library_name(call.callee).endswith(("json.dumps", "json.loads")) for call in calls
    )
