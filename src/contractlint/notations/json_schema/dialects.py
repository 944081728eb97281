"""Where the drafts of JSON Schema and the versions of OpenAPI differ."""

import re

from msgspec import Struct

from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.pointers import text_at


class Dialect(Struct, frozen=True):
    ref_siblings: bool = True
    """Keywords beside `$ref` count."""
    nullable: str | None = None
    """The keyword that adds null to `type`."""


def openapi_version(root: Node) -> str | None:
    version = root.entries.get("openapi") or root.entries.get("swagger")
    return str(version.content) if version and isinstance(version.content, str | int | float) else None


def dialect_of(root: Node) -> Dialect:
    version = openapi_version(root) or ""
    if version.startswith("2"):
        return Dialect(ref_siblings=False, nullable="x-nullable")
    if version.startswith("3.0"):
        return Dialect(ref_siblings=False, nullable="nullable")
    draft = text_at(root, "$schema") or text_at(root, "jsonSchemaDialect")
    return Dialect(ref_siblings=not re.search(r"draft-0\d", draft))
