"""The packages that are, or that re-export, a schema library."""

import re
from typing import Literal

from msgspec import Struct

_NAMED = re.compile(
    r"(?:npm:|jsr:|https?://[^/]+/(?:x/|npm/|v\d+/)?)/?(?P<name>(?:@[^/@]+/)?[^/@?]+)"
    r"(?:@(?P<range>[^/?]*))?(?P<subpath>/[^?]*)?(?:\?.*)?"
)


class Package(Struct, frozen=True):
    library: Literal["Zod", "Valibot", "TypeBox"]
    export: str | None = None
    """Its name for the library, or for a helper that hands a schema back. None if it is the library."""
    zod_4_from: int | None = None
    """The first major version of a re-exporter that is built on Zod 4."""


PACKAGES = {
    **dict.fromkeys(("zod", "@zod/zod", "@zod/mini"), Package("Zod")),
    "@hono/zod-openapi": Package("Zod", "z", 1),
    **dict.fromkeys(("astro", "astro:content", "astro:schema"), Package("Zod", "z", 6)),
    **dict.fromkeys(("genkit", "@genkit-ai/core", "nestjs-zod", "@nest-zod/z"), Package("Zod", "z", 10**7)),
    **dict.fromkeys(("@nuxt/content", "@strapi/utils", "@medusajs/framework"), Package("Zod", "z")),
    "@asteasolutions/zod-to-openapi": Package("Zod", "OpenAPIRegistry"),
    "@anatine/zod-openapi": Package("Zod", "extendApi"),
    **dict.fromkeys(("valibot", "@valibot/valibot"), Package("Valibot")),
    **dict.fromkeys(("@sinclair/typebox", "typebox"), Package("TypeBox")),
    **dict.fromkeys(("@fastify/type-provider-typebox", "@feathersjs/typebox"), Package("TypeBox", "Type")),
    "elysia": Package("TypeBox", "t"),
}
_SIDES: dict[str, dict[str, Literal["writes", "output"]]] = {
    "Zod": {"infer": "output", "Infer": "output", "TypeOf": "output", "output": "output", "input": "writes"},
    "Valibot": {"InferOutput": "output", "Output": "output", "InferInput": "writes", "Input": "writes"},
    "TypeBox": {
        "Static": "writes",
        "StaticEncode": "writes",
        "StaticDecode": "output",
        "UnwrapSchema": "writes",
    },
}
"""The types that each library derives from a schema."""


def split_request(text: str) -> tuple[str, str, str] | None:
    """`npm:zod@^4/mini`, or the address of a package on a CDN, as its name, range and subpath."""
    found = _NAMED.fullmatch(text)
    return (found["name"], found["range"] or "", found["subpath"] or "") if found else None


def package_named(name: str) -> Package | None:
    """`name` may be an address."""
    request = split_request(name)
    return PACKAGES.get(request[0] if request else name)


def inferring_side(package: str, names: tuple[str, ...]) -> str | None:
    """For a third-party type such as `z.infer`. None unless it is one that infers from a schema."""
    known = package_named(package)
    return _SIDES[known.library].get(names[-1]) if known and names else None
