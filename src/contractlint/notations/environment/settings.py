"""The variables that a library reads to fill in a class: pydantic-settings, Go's `env` tags and clap."""

import re
from collections.abc import Iterator

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import ancestors, find_member
from contractlint.evaluate.origins.queries import call_of, is_from, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.types import instances_of
from contractlint.evaluate.origins.values import (
    Class,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    Type,
    alternatives,
)
from contractlint.ir import form
from contractlint.notations.environment.names import ANY, Name

BASE_SETTINGS = ("pydantic_settings.BaseSettings", "pydantic.BaseSettings", "pydantic.v1.BaseSettings")
_FIELD_MAKERS = ("pydantic.Field", "pydantic.fields.Field", "pydantic.v1.Field")
_GO_NAMES = re.compile(r'(?<!\S)(?:env|envconfig):"([^"]*)"')
_GO_PREFIX = re.compile(r'(?:envPrefix:"|env-prefix:"|env:"[^"]*\bprefix=)(\w+)')
_CLAP_ATTRIBUTES = ("arg", "clap", "structopt")
_MAX_NESTING = 4


def names_in_class(named: Class, depth: int = 0) -> Iterator[Name]:
    if is_from(named, *BASE_SETTINGS):
        yield from _settings(named)
        return
    for field in named.form.definitions:
        is_marked = field.kind == "variable" and "env" in field.extent.text
        for decorator in getattr(field.form, "decorators", ()) if is_marked else ():
            if isinstance(decorator, form.Constant):
                yield from _in_go_tag(named, field, str(decorator.value), depth)
            elif isinstance(decorator, form.Call) and callee_name(decorator) in _CLAP_ATTRIBUTES:
                yield from _in_clap_attribute(named.frame.site(decorator), field)


def _in_go_tag(owner: Class, field: form.Definition, tag: str, depth: int) -> Iterator[Name]:
    if listed := _GO_NAMES.search(tag):
        # The options that may follow the names are in lower case.
        first, *others = (part.strip() for part in listed[1].split(","))
        names = [first, *(other for other in others if other.isupper())]
        yield from (Name(name, field.span) for name in names if name)
    prefix, stated = _GO_PREFIX.search(tag), field.form.annotation
    if prefix and stated and depth < _MAX_NESTING:
        for inner in _classes(Type(stated, owner.frame)):
            yield from (Name(prefix[1] + name.text, name.span) for name in names_in_class(inner, depth + 1))


def _in_clap_attribute(attribute: Site, field: form.Definition) -> Iterator[Name]:
    if stated := attribute.keyword("env"):
        yield Name(_text(stated), stated.span)
    elif any(argument.span.text == "env" for argument in attribute.form.arguments):
        yield Name(field.name.upper(), field.span)


def _classes(stated: Type) -> list[Class]:
    return [instance.of for instance in instances_of(stated) if isinstance(instance.of, Class)]


def _settings(named: Class) -> Iterator[Name]:
    prefix, delimiter = (_text(_option(named, key)) for key in ("env_prefix", "env_nested_delimiter"))
    if generator := _option(named, "alias_generator"):
        yield Name(ANY, generator.span)
    is_exact = _is_true(_option(named, "case_sensitive"))
    by_name = any(_is_true(_option(named, key)) for key in ("populate_by_name", "validate_by_name"))
    for name in _fields(named, prefix, delimiter, by_name, 0):
        if is_exact:
            yield name
        else:
            yield Name(name.text.upper(), name.span)
            yield Name(name.text.lower(), name.span, is_synonym=True)


def _fields(named: Class, prefix: str, delimiter: str, by_name: bool, depth: int) -> Iterator[Name]:
    """An alias takes no prefix, unless it is that of a nested model's field."""
    seen = {"model_config"}
    for owner in (ancestor for ancestor in ancestors(named) if isinstance(ancestor, Class)):
        for definition in owner.form.definitions:
            node = definition.form if definition.kind == "variable" else None
            if not isinstance(node, form.Variable) or definition.name in seen or definition.name[0] == "_":
                continue
            seen.add(definition.name)
            if node.annotation and node.annotation.span.text.startswith(("ClassVar", "typing.ClassVar")):
                continue
            keys = [prefix * bool(depth) + alias for alias in _aliases(owner, node)]
            for key in [*keys, prefix + definition.name] if by_name or not keys else keys:
                yield Name(key, definition.span)
                if delimiter and node.annotation:
                    stated = Type(node.annotation, owner.frame)
                    yield from _nested(stated, definition.span, key + delimiter, delimiter, depth + 1)


def _nested(stated: Type, span: Span, prefix: str, delimiter: str, depth: int) -> Iterator[Name]:
    if depth > _MAX_NESTING or re.search(r"\b(?:[dD]ict|Mapping)\b", stated.annotation.span.text):
        yield Name(prefix + ANY, span)
        return
    for model in _classes(stated):
        yield from _fields(model, prefix, delimiter, False, depth)


def _aliases(owner: Class, field: form.Variable) -> list[str]:
    given = [field.value, *(field.annotation.arguments if field.annotation else ())]
    calls = (owner.frame.trace(node) for node in given if isinstance(node, form.Call))
    for site in filter(None, (call_of(origin, *_FIELD_MAKERS) for origin in calls)):
        if alias := site.keyword("validation_alias") or site.keyword("env") or site.keyword("alias"):
            choices = call_of(alias, "pydantic.AliasChoices", "pydantic.aliases.AliasChoices")
            return [_text(choice) for choice in (choices.positional if choices else [alias])]
    return []


def _option(named: Class, key: str) -> Origin | None:
    """From `model_config`, `class Config` or the keywords of the class, in the nearest class that has it."""
    for owner in (ancestor for ancestor in ancestors(named) if isinstance(ancestor, Class)):
        holders: list[Origin] = []
        if owner.form.keywords:
            holders.append(Record(owner.span, owner.form.keywords, owner.frame))
        for definition in owner.form.definitions:
            if definition.name in ("model_config", "Config"):
                node = definition.form
                holders += alternatives(owner.frame.trace(getattr(node, "value", None) or node))
        if found := next(filter(None, (_entry(holder, key) for holder in holders)), None):
            return found
    return None


def _entry(holder: Origin, key: str) -> Origin | None:
    if isinstance(holder, Result):
        return holder.site.keyword(key)
    if isinstance(holder, Record):
        return holder.frame.tracer.entry(holder, key)
    member = find_member(holder, key) if isinstance(holder, Class) else None
    value = getattr(member[1].form, "value", None) if member else None
    return member[0].frame.trace(value) if member and value else None


def _text(origin: Origin | None) -> str:
    if origin is None or (isinstance(origin, Literal) and not origin.value):
        return ""
    return string(origin) or ANY


def _is_true(origin: Origin | None) -> bool:
    return isinstance(origin, Literal) and origin.value is True
