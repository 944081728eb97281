"""Where the drafts of JSON Schema and the versions of OpenAPI differ."""

import re

from msgspec import Struct

from contractlint.documents.nodes import Node

_DRAFT = re.compile(
    r"https?://(?:json-schema\.org/(?:draft-0(?P<old>[4-7])/|draft/(?P<new>2019-09|2020-12)/)?(?:hyper-)?schema"
    r"|spec\.openapis\.org/oas/3\.\d/dialect/[\w-]+)#?"
)


class Dialect(Struct, frozen=True):
    ref_siblings: bool = True
    """Keywords beside `$ref` count."""
    nullable: str | None = None
    """The keyword that adds null to `type`."""
    id_keyword: str = "$id"
    asserts_formats: bool = True
    """From 2019-09 on, `format` describes a string and refuses none."""


UNSTATED = Dialect(nullable="nullable")
"""For a schema that names no draft. Both Ajv and OpenAPI 3.0 would honour its `nullable`."""


def openapi_version(root: Node) -> str | None:
    version = root.entries.get("openapi") or root.entries.get("swagger")
    return str(version.content) if version and isinstance(version.content, str | int | float) else None


def named_draft(node: Node, keyword: str = "$schema") -> Dialect | None:
    """None if the keyword is absent, or names a meta-schema that is not known."""
    stated = node.entries.get(keyword)
    draft = _DRAFT.fullmatch(stated.content) if stated and isinstance(stated.content, str) else None
    if draft is None:
        return None
    if draft["old"]:
        return Dialect(ref_siblings=False, id_keyword="id" if draft["old"] < "6" else "$id")
    return Dialect(asserts_formats=not draft["new"])


def stated_dialect(root: Node) -> Dialect | None:
    version = openapi_version(root)
    if version is None:
        return named_draft(root)
    if version.startswith("2"):
        return Dialect(ref_siblings=False, nullable="x-nullable")
    if version.startswith("3.0"):
        return Dialect(ref_siblings=False, nullable="nullable")
    return named_draft(root, "jsonSchemaDialect") or Dialect()
