"""The suffixes and file names that bear on imports."""

COMPONENT_SUFFIXES = (".vue", ".svelte", ".astro")
TEMPLATE_SUFFIXES = (".html",)
"""Markup that may read the fields of a script's values, as Angular's does."""
JAVASCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", *COMPONENT_SUFFIXES)
DECLARATION_SUFFIXES = (".d.ts", ".d.mts", ".d.cts")
PYTHON_SUFFIXES = (".py", ".pyi")
CARGO_MANIFEST = "Cargo.toml"
ASSET_SUFFIXES = (
    *(".css", ".scss", ".sass", ".less", ".json", ".yaml", ".yml", ".toml", ".txt", ".md", ".html", ".wasm"),
    *(".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".woff", ".woff2", ".ttf", ".mp4"),
)
"""Files that can be imported but import nothing."""
BUNDLER_CONFIGS = frozenset(
    f"{tool}.config.{suffix}"
    for tool in ("vite", "vitest", "webpack", "rspack", "vue", "svelte", "astro", "nuxt")
    for suffix in ("js", "ts", "mjs", "mts", "cjs")
)
TOOL_CONFIG_MARKS = (".config.", "webpack.", ".babelrc", "config-overrides.")
"""Parts of the names of the files in which a build tool may be given aliases."""
CODE_SUFFIXES = JAVASCRIPT_SUFFIXES + PYTHON_SUFFIXES


def steers_imports(path: str) -> bool:
    """Whether a resolver may read the file. Of source files, they read only those that configure tools."""
    name = path.rpartition("/")[2]
    return not name.endswith(CODE_SUFFIXES) or name == "setup.py" or is_tool_config(name)


def is_tool_config(name: str) -> bool:
    return any(mark in name for mark in TOOL_CONFIG_MARKS)
