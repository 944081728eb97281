"""Rewrites a schema of any dialect, with all that it refers to, as one plain schema of draft 2020-12.

The jsonschema library then has nothing to fetch, and two schemas that say the same come out equal.
"""

from collections.abc import Callable, Container

from contractlint.core.errors import Unreadable
from contractlint.documents.nodes import Json, Node
from contractlint.notations.json_schema import keywords
from contractlint.notations.json_schema.keywords import listed, mapped
from contractlint.notations.json_schema.parts import is_loosely_nullable, spells_null
from contractlint.notations.json_schema.pointers import REFERENCES, Placed, entered, resolve_ref
from contractlint.notations.json_schema.scalars import count, flag, number_shape
from contractlint.project.checkout import Project

MAX_SCHEMAS = 100_000
_ONE_SCHEMA = ("additionalProperties", "propertyNames", "contains", *keywords.GENERAL_TESTS)
_COUNTS = tuple(
    end + unit for end in ("min", "max") for unit in ("Length", "Items", "Contains", "Properties")
)


def bundle(project: Project, placed: Placed, only: Container[str] = keywords.KEYWORDS) -> Json:
    """`only` picks the keywords of the outermost schema."""
    try:
        return _Bundler(project).bundle(placed, only)
    except RecursionError:
        raise Unreadable("this schema contains itself or is nested too deeply", placed.node.span) from None


def with_names(schema: Json, rename: Callable[[str], str]) -> Json:
    """A bundled schema in which each property has another name."""
    if isinstance(schema, list):
        return [with_names(member, rename) for member in schema]
    if not isinstance(schema, dict):
        return schema
    changed: dict[str, Json] = {}
    for key, value in schema.items():
        if key in ("properties", "dependentSchemas", "patternProperties", "$defs"):
            name_of = rename if key in ("properties", "dependentSchemas") else str
            changed[key] = {name_of(name): with_names(inner, rename) for name, inner in value.items()}
        elif key == "required":
            changed[key] = sorted(map(rename, value))
        else:
            changed[key] = value if key in ("enum", "const") else with_names(value, rename)
    return changed


class _Bundler:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._numbers: dict[object, int] = {}
        self._targets: list[Placed] = []
        self._count = 0

    def bundle(self, placed: Placed, only: Container[str]) -> Json:
        schema = self._schema(placed, only)
        # The list grows while it is read, as one target refers to the next.
        definitions = {str(number): self._schema(target) for number, target in enumerate(self._targets)}
        return schema | {"$defs": definitions} if definitions else schema

    def _schema(self, placed: Placed, only: Container[str] = keywords.KEYWORDS) -> Json:
        self._count += 1
        if self._count > MAX_SCHEMAS:
            raise Unreadable(f"this expands to more than {MAX_SCHEMAS:,} schemas", placed.node.span)
        if isinstance(placed.node.content, bool):
            return placed.node.content
        placed = entered(self._project, placed)
        stated = keywords.keywords_of(placed)
        entries = {key: node for key, node in stated.items() if key in only}
        schema = {
            **_plain_keywords(placed, entries),
            **self._combined(placed, entries),
            **self._of_objects(placed, entries),
            **self._of_arrays(placed, entries),
        }
        for key in (*_ONE_SCHEMA, *keywords.UNEVALUATED):
            if key in entries:
                schema[key] = self._schema(placed.at(entries[key]))
        if stated is placed.node.entries and is_loosely_nullable(placed):
            return {"if": {"type": "null"}, "else": schema}
        return schema

    def _combined(self, placed: Placed, entries: dict[str, Node]) -> dict[str, Json]:
        members = [self._reference(placed, key) for key in REFERENCES if key in entries]
        members += [self._schema(placed.at(node)) for node in listed(entries.get("allOf"))]
        for key in ("anyOf", "oneOf"):
            if key in entries:
                choices = [placed.at(node) for node in listed(entries[key])]
                schemas = [
                    {"type": "null"} if spells_null(choice) else self._schema(choice) for choice in choices
                ]
                members.append({"anyOf" if "discriminator" in placed.node.entries else key: schemas})
        return {"allOf": members} if members else {}

    def _reference(self, placed: Placed, keyword: str) -> Json:
        target = resolve_ref(self._project, placed, keyword)
        if target.identity not in self._numbers:
            self._numbers[target.identity] = len(self._targets)
            self._targets.append(target)
        return {"$ref": f"#/$defs/{self._numbers[target.identity]}"}

    def _of_objects(self, placed: Placed, entries: dict[str, Node]) -> dict[str, Json]:
        schema: dict[str, Json] = {}
        for key in ("properties", "patternProperties", *keywords.DEPENDENCIES):
            for name, node in sorted(mapped(entries.get(key)).items()):
                if key not in keywords.DEPENDENCIES:
                    schema.setdefault(key, {})[name] = self._schema(placed.at(node))
                    continue
                # A list of names is short for a schema that requires them.
                is_list = isinstance(node.content, list)
                needs = (
                    {"required": sorted(map(str, node.plain()))} if is_list else self._schema(placed.at(node))
                )
                table = schema.setdefault("dependentSchemas", {})
                table[name] = {"allOf": [table[name], needs]} if name in table else needs
        if "required" in entries:
            schema["required"] = sorted(keywords.required_names(placed.node))
        return schema

    def _of_arrays(self, placed: Placed, entries: dict[str, Node]) -> dict[str, Json]:
        prefix, rest = entries.get("prefixItems"), entries.get("items")
        if rest and isinstance(rest.content, list):
            prefix, rest = rest, entries.get("additionalItems")
        schema = {"prefixItems": [self._schema(placed.at(node)) for node in listed(prefix)]} if prefix else {}
        return schema | ({"items": self._schema(placed.at(rest))} if rest else {})


def _plain_keywords(placed: Placed, entries: dict[str, Node]) -> dict[str, Json]:
    """The keywords that hold no schema."""
    node, dialect = placed.node, placed.dialect
    schema: dict[str, Json] = {key: count(node, key) for key in _COUNTS if key in entries}
    if "type" in entries:
        schema["type"] = _type_names(placed, entries["type"])
    if not keywords.NUMBER_KEYWORDS.isdisjoint(entries):
        schema |= _number_keywords(node)
    if "uniqueItems" in entries:
        schema["uniqueItems"] = flag(node, "uniqueItems")
    for key in ("pattern", "format") if dialect.asserts_formats else ("pattern",):
        schema[key] = str(entries[key].plain()) if key in entries else None
    if "enum" in entries:
        schema["enum"] = [value.plain() for value in listed(entries["enum"])]
    stated = {key: value for key, value in schema.items() if value is not None}
    return stated | ({"const": entries["const"].plain()} if "const" in entries else {})


def _type_names(placed: Placed, stated: Node) -> Json:
    names = ["string" if name == "file" else name for name in keywords.type_names(stated)]
    if placed.dialect.nullable and flag(placed.node, placed.dialect.nullable):
        names.append("null")
    return [*sorted(names)]


def _number_keywords(node: Node) -> dict[str, Json]:
    limits = number_shape(node, integer=False)
    return {
        "exclusiveMinimum" if limits.exclusive_minimum else "minimum": limits.minimum,
        "exclusiveMaximum" if limits.exclusive_maximum else "maximum": limits.maximum,
        "multipleOf": limits.multiple_of,
    }
