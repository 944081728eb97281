"""The aliases that bundlers and frameworks set up, where no tsconfig repeats them."""

import re

from contractlint.languages.manifests import text_of
from contractlint.languages.suffixes import BUNDLER_CONFIGS, is_tool_config
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, join

_NUXT_SOURCES, _ROOT = ("app", ".", "src"), (".",)
_OF_QUASAR: dict[str, tuple[str, ...]] = {"src": ("src",), "app": _ROOT} | {
    name: (f"src/{name}",) for name in ("components", "layouts", "pages", "assets", "boot", "stores")
}
_OF_FRAMEWORK: dict[str, dict[str, tuple[str, ...]]] = {
    "nuxt": {"~": _NUXT_SOURCES, "@": _NUXT_SOURCES, "~~": _ROOT, "@@": _ROOT}
    | {"#shared": ("shared",), "#server": ("server",)},
    "@docusaurus/core": {"@site": _ROOT},
    **dict.fromkeys(("@quasar/app", "@quasar/app-webpack", "@quasar/app-vite"), _OF_QUASAR),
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
_SETS_ALIASES = r"""(?x) \b(?:alias|resolveAlias|extraNodeModules|moduleNameMapper)\b["']?\s*+[:=,.(\[}]
    | module-resolver | root-import | addWebpackAlias | \bmodules\s*+:\s*+\[ | resolve\.modules"""
_SEARCHES_SOURCES = r"\bmodules\s*+:[^\n\[]*+\[[^\]]*\bsrc\b"
_COMMENT = r"(?m)(?:^|(?<=\s))//.*"
_PROVIDED_BY = {
    "@sveltejs/kit": ("$app/", "$env/", "$service-worker/"),
    "@docusaurus/core": ("@docusaurus/", "@generated/", "@theme/", "@theme-init/", "@theme-original/"),
    "nuxt": ("@nuxt/", "@vue/", "vue/", "vue-router/", "h3/", "nitropack/", "ofetch/", "ufo/", "defu/"),
    "unplugin-icons": ("~icons/",),
    "unocss": ("uno.css/",),
    "vite-plugin-pages": ("~pages/", "~react-pages/", "~solid-pages/"),
    "expo": ("@expo/", "expo-modules-core/"),
}
"""The modules that a framework brings along, so that no manifest lists them."""


def provided_by(dependencies: set[str]) -> set[str]:
    return {start.rstrip("/") for name in _PROVIDED_BY.keys() & dependencies for start in _PROVIDED_BY[name]}


def is_provided(specifier: str, dependencies: set[str]) -> bool:
    return any(f"{specifier}/".startswith(_PROVIDED_BY[name]) for name in _PROVIDED_BY.keys() & dependencies)


def has_unread_aliases(project: Project, folder: str) -> bool:
    """Whether a build tool's config in the folder sets aliases that `aliases_of` does not give."""
    for name in filter(is_tool_config, project.list_dir(folder)):
        config = re.sub(_COMMENT, "", text_of(project, child(folder, name)))
        if name in BUNDLER_CONFIGS:
            config = re.sub(_TABLE, lambda table: "" if _is_spelled_out(table[1]) else table[0], config)
        if re.search(_SETS_ALIASES, config):
            return True
    return False


def _is_spelled_out(table: str) -> bool:
    return not re.sub(_ENTRY, "", table).strip("{}[], \t\r\n")


def aliases_of(project: Project, folder: str, dependencies: set[str]) -> dict[str, list[str]]:
    """For each alias of the package in a folder, the paths that it may stand for."""
    aliases = dict(_OF_ANY)
    for framework in _OF_FRAMEWORK.keys() & dependencies:
        aliases |= _OF_FRAMEWORK[framework]
    for name in filter(BUNDLER_CONFIGS.__contains__, project.list_dir(folder)):
        config = text_of(project, child(folder, name))
        if re.search(_SEARCHES_SOURCES, config):
            # Webpack's `resolve.modules` makes a bare name of all that is in a folder.
            entries = (entry.partition(".")[0] for entry in project.list_dir(child(folder, "src")))
            aliases |= {entry: (f"src/{entry}",) for entry in entries if entry}
        aliases |= _stated(config)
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
