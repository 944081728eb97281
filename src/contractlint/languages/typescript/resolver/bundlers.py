"""The aliases that bundlers and frameworks set up, where no tsconfig repeats them."""

import re
from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.languages.suffixes import BUNDLER_CONFIGS
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, join

_NUXT_SOURCES, _ROOT = ("app", ".", "src"), (".",)
_OF_FRAMEWORK: dict[str, dict[str, tuple[str, ...]]] = {
    "nuxt": {"~": _NUXT_SOURCES, "@": _NUXT_SOURCES, "~~": _ROOT, "@@": _ROOT}
    | {"#shared": ("shared",), "#server": ("server",)},
    "@docusaurus/core": {"@site": _ROOT},
}
_OF_ANY = {"": (".", "public"), "$lib": ("src/lib",)}
"""The empty name is that of a path from the root of a site."""
_LITERAL = r"""["'`][^"'`\n]*+["'`]"""
_HERE = r"(?:__dirname|import\.meta\.dirname|process\.cwd\(\))"
_ENTRY = rf"""(?x) [{{,]\s*+(?://.*+\s*+)*+
    (?: find\s*+:\s*+({_LITERAL})\s*+,\s*+replacement | ({_LITERAL}|[\w$]++) )\s*+:\s*+
    ( {_LITERAL}
    | (?:path\.)?(?:resolve|join)\(\s*+(?:{_HERE}\s*+,\s*+)?(?:{_LITERAL}[\s,]*+)++\)
    | (?:fileURLToPath\(\s*+)?new\ URL\(\s*+{_LITERAL}\s*+,\s*+import\.meta\.url\s*+\)
      (?:\.pathname|[\s,]*+\)) )
    (?=\s*+[,}}])"""
_TABLE = r"\balias\s*+:\s*+(\{[^{}]*+\}|\[[^\[\]]*+\])"


def aliases_of(project: Project, folder: str, dependencies: set[str]) -> dict[str, list[str]]:
    """For each alias of the package in a folder, the paths that it may stand for."""
    aliases = dict(_OF_ANY)
    for framework in _OF_FRAMEWORK.keys() & dependencies:
        aliases |= _OF_FRAMEWORK[framework]
    for name in filter(BUNDLER_CONFIGS.__contains__, project.list_dir(folder)):
        with suppress(InputError):
            aliases |= _stated(project.read_bytes(child(folder, name)).decode(errors="replace"))
    return {
        name: [place for path in paths if not is_outside(place := join(folder, path))]
        for name, paths in aliases.items()
    }


def _stated(config: str) -> dict[str, tuple[str, ...]]:
    """Only paths that are spelled out count: the config is not run."""
    aliases: dict[str, tuple[str, ...]] = {}
    for table in re.findall(_TABLE, config):
        for found, key, value in re.findall(_ENTRY, table):
            path = "/".join(part[1:-1] for part in re.findall(_LITERAL, value)).lstrip("/")
            # A bare name on its own is another library.
            if value[0] not in "\"'`" or value[1:].startswith((".", "/", "src")):
                aliases[(found or key).strip("\"'`").removesuffix("*").rstrip("/")] = (
                    path.removesuffix("*") or ".",
                )
    return aliases
