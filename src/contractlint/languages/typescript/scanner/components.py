"""The scripts inside Vue, Svelte and Astro files."""

import re

from contractlint.languages.scans import Import

_SCRIPT = (
    rb"""(?is)<!--.*?(?:-->|\Z)|<script(?=[\s>])((?:[^>"']++|"[^"]*+"|'[^']*+'|["'])*+)"""
    rb"(?:(?<=/)>|>(.*?)(?:</script\s*>|\Z)|\Z)"
)
_FRONT_MATTER = rb"(?s)\s*+---(\n.*?\n)---"


def script_blocks(data: bytes, framework: str) -> tuple[bytes, str, list[Import]]:
    """The scripts of a component on their own lines, their dialect, and the files that `src` links."""
    parts, suffix, linked, done = [], "ts" if framework == "astro" else "js", [], 0
    if framework == "astro" and (front := re.match(_FRONT_MATTER, data)):
        parts += [b"\n" * data.count(b"\n", 0, front.start(1)), front[1]]
        done = front.end(1)
    for block in re.compile(_SCRIPT).finditer(data, done):
        if block[1] is None:
            continue
        attributes = dict(
            re.findall(r"""([\w-]+)\s*=\s*["']?([^"'\s]*)""", block[1].decode(errors="replace"))
        )
        if "json" in attributes.get("type", ""):
            continue
        suffix = {"typescript": "ts"}.get(attributes.get("lang", ""), attributes.get("lang", suffix))
        if attributes.get("src", "").startswith((".", "@")):
            linked.append(Import(attributes["src"], data.count(b"\n", 0, block.start()) + 1))
        if block[2]:
            parts += [b"\n" * data.count(b"\n", done, block.start(2)), b";", block[2]]
            done = block.end(2)
    return b"".join(parts), suffix, linked
