"""Packages that are imported by an address, as Deno and browsers do."""

import re

_NAMED = re.compile(
    r"(?:npm:|jsr:|https?://[^/]+/(?:x/|npm/|v\d+/)?)/?(?P<name>(?:@[^/@]+/)?[^/@?]+)"
    r"(?:@(?P<range>[^/?]*))?(?P<subpath>/[^?]*)?(?:\?.*)?"
)


def split_address(text: str) -> tuple[str, str, str] | None:
    """`npm:zod@^4/mini`, or the address of a package on a CDN, as its name, range and subpath."""
    found = _NAMED.fullmatch(text)
    return (found["name"], found["range"] or "", found["subpath"] or "") if found else None
