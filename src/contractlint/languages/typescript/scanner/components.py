"""The scripts inside Vue, Svelte, Astro and MDX files."""

import re

from contractlint.languages.scans import Import

_SCRIPT = (
    rb"""(?is)<!--.*?(?:-->|\Z)|<script(?=[\s>])((?:[^>"']++|"[^"]*+"|'[^']*+'|["'])*+)"""
    rb"(?:(?<=/)>|>(.*?)(?:</script\s*>|\Z)|\Z)"
)
_FRONT_MATTER = rb"(?s)\s*+---(\n.*?\n)---"
_MDX_BLOCK = (
    rb"(?ms)\A---\n.*?^---$|^[ \t]*+(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+).*?(?:^[ \t]*+(?P=fence)|\Z)"
    rb"|\{/\*.*?(?:\*/\}|\Z)|^(?P<code>(?:import|export)[ {*].*?)(?=\n[ \t]*+\n(?![ \t}])|\Z)"
)


def mdx_code(data: bytes) -> bytes:
    """The paragraphs that start with `import` or `export`, on their own lines. Fenced code is left out."""
    parts, done = [], 0
    for block in re.finditer(_MDX_BLOCK, data):
        if block["code"]:
            parts += [b"\n" * data.count(b"\n", done, block.start()), block["code"], b";"]
            done = block.end()
    return b"".join(parts)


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
