"""The keywords that are understood. Any other that may bear on a value makes its schema unreadable."""

import re

from contractlint.core.errors import Unreadable, suggestion
from contractlint.core.recursion import compute_once_on
from contractlint.documents.nodes import Node, Opaque
from contractlint.notations.json_schema.dialects import named_draft
from contractlint.notations.json_schema.pointers import REFERENCES, Placed
from contractlint.shapes.scalars import JSON_KINDS

TYPES = (*JSON_KINDS, "integer", "file")
DEPENDENCIES = ("dependentRequired", "dependentSchemas", "dependencies")
OBJECT_TESTS = ("minProperties", "maxProperties", *DEPENDENCIES)
ARRAY_TESTS = ("contains", "minContains", "maxContains")
GENERAL_TESTS = ("not", "if", "then", "else")
UNEVALUATED = ("unevaluatedProperties", "unevaluatedItems")
STRING_KEYWORDS = frozenset(("minLength", "maxLength", "pattern"))
NUMBER_KEYWORDS = frozenset(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"))
ARRAY_KEYWORDS = frozenset(("items", "prefixItems", "minItems", "maxItems", "uniqueItems", *ARRAY_TESTS))
OBJECT_KEYWORDS = frozenset(
    ("properties", "required", "additionalProperties", "patternProperties", "propertyNames", *OBJECT_TESTS)
)
COMBINING_KEYWORDS = frozenset((*REFERENCES, "allOf", "anyOf", "oneOf", "enum", "const"))
KEYWORDS = frozenset(("type", "format", "additionalItems", *UNEVALUATED, *GENERAL_TESTS)).union(
    STRING_KEYWORDS, NUMBER_KEYWORDS, ARRAY_KEYWORDS, OBJECT_KEYWORDS, COMBINING_KEYWORDS
)
LIMITS = STRING_KEYWORDS.union(
    NUMBER_KEYWORDS,
    ARRAY_TESTS,
    ("format", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "propertyNames"),
)
ANNOTATIONS = frozenset(
    ("$schema", "$id", "$comment", "$defs", "title", "description", "default", "examples", "deprecated")
)
_REFUSE_NOTHING = ANNOTATIONS.union(
    # JSON Schema's own.
    ("id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary", "definitions", "links", "media"),
    ("readOnly", "writeOnly", "contentEncoding", "contentMediaType", "contentSchema"),
    # OpenAPI's own. In 2.0 a parameter is its own schema.
    ("nullable", "discriminator", "xml", "components", "name", "in", "style", "explode"),
    ("collectionFormat", "allowEmptyValue", "allowReserved"),
    # Those of editors, form builders and code generators.
    ("$async", "version", "tags", "scope", "order", "propertyOrder", "defaultSnippets", "doNotSuggest"),
    ("allowComments", "allowTrailingCommas", "tsType", "javaType", "existingJavaType", "editPresentation"),
    ("ignoreSync", "restricted", "placeholder", "unit", "units", "kind", "modifier", "optional"),
    ("fileMatch", "firstProperty"),
)
_PROSE_OR_EXTENSION = re.compile(
    r"^(?:x-|ui[:A-Z]|meta:|_|//|@)|(?:description|title|label|message|example|comment|summary|note|doc|name)s?$",
    re.IGNORECASE,
)
_VALIDATING_EXTENSIONS = ("x-kubernetes-validations", "x-kubernetes-int-or-string", "x-patternProperties")


def keywords_of(placed: Placed) -> dict[str, Node]:
    """The entries of a schema that count in its dialect. A boolean schema has none."""
    node = placed.node
    if not isinstance(node.content, dict | bool):
        reason = "a schema must be an object or a boolean"
        raise Unreadable(node.content.reason if isinstance(node.content, Opaque) else reason, node.span)
    entries = node.entries
    if "$schema" in entries and not named_draft(node):
        raise Unreadable(
            "this meta-schema is not known, nor then what its keywords mean", entries["$schema"].span
        )
    if "$ref" in entries and not placed.dialect.ref_siblings:
        return {"$ref": entries["$ref"]}
    for key, child in entries.items():
        if not is_known(key) and not _only_stores(key, child):
            hint = suggestion(key, KEYWORDS | ANNOTATIONS)
            advice = "If it is only an annotation, start its name with `x-`."
            raise Unreadable(f"the keyword `{key}` is not understood{hint}", child.key_span, advice)
    return entries


def is_known(key: str) -> bool:
    if key in KEYWORDS or key in _REFUSE_NOTHING:
        return True
    return key not in _VALIDATING_EXTENSIONS and bool(_PROSE_OR_EXTENSION.search(key))


def _only_stores(key: str, child: Node) -> bool:
    """Whether a key is there to hold what a `$ref` or a YAML alias uses elsewhere."""
    name = re.escape(key)
    used = rf"""#/{name}(?![\w-])|(?<![\w-]){name}["']?:\s+&"""
    source = child.span.source
    # A generator may put one unknown keyword on thousands of schemas in a large document.
    return compute_once_on(source, used, lambda: re.search(used, source.text) is not None, bool)


def type_names(stated: Node) -> list[str]:
    names = [name.content for name in stated.items or [stated]]
    for name in names:
        if name not in TYPES:
            reason = name.reason if isinstance(name, Opaque) else f"`{name}` is not a JSON Schema type"
            raise Unreadable(reason, stated.span)
    return [str(name) for name in names]


def required_names(node: Node) -> dict[str, Node]:
    stated = node.entries.get("required")
    # A boolean here is the draft 3 spelling, which later validators pass over.
    names = [] if stated is None or isinstance(stated.content, bool) else listed(stated)
    return {str(name.plain()): name for name in names}


def listed(node: Node | None) -> list[Node]:
    if node and not isinstance(node.content, list):
        raise _malformed(node, "a list")
    return node.items if node else []


def mapped(node: Node | None) -> dict[str, Node]:
    if node and not isinstance(node.content, dict):
        raise _malformed(node, "a map")
    return node.entries if node else {}


def _malformed(node: Node, wanted: str) -> Unreadable:
    reason = node.content.reason if isinstance(node.content, Opaque) else f"this keyword takes {wanted}"
    return Unreadable(reason, node.span)
