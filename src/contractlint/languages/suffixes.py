"""The suffixes and file names that bear on imports."""

import re

COMPONENT_SUFFIXES = (".vue", ".svelte", ".astro")
TEMPLATE_SUFFIXES = (".html",)
"""Markup that may read the fields of a script's values, as Angular's does."""
PAGE_SUFFIXES = (".html", ".jinja", ".jinja2", ".j2", ".ejs", ".njk", ".hbs", ".tmpl", ".gohtml")
"""Pages and a server's templates. Only the calls in their scripts are read."""
JAVASCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", *COMPONENT_SUFFIXES)
MDX_SUFFIX = ".mdx"
DECLARATION_SUFFIXES = (".d.ts", ".d.mts", ".d.cts")
PYTHON_SUFFIXES = (".py", ".pyi")
GO_SUFFIX = ".go"
GO_MANIFEST = "go.mod"
RUST_SUFFIX = ".rs"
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
CODE_SUFFIXES = (*JAVASCRIPT_SUFFIXES, MDX_SUFFIX, *PYTHON_SUFFIXES, GO_SUFFIX)
"""The sources that no resolver reads. Rust's are not among them, as they declare its modules."""
_NOT_BUILT_BY_GO = r"/(?:[._]|testdata/|vendor/[^/]*/)"
_RUST_ROOTS = ("/mod.rs", "/lib.rs", "/main.rs", "/build.rs")


def names_folders(path: str) -> bool:
    """Whether the file's imports name folders, whose files are built as one."""
    return path.endswith(GO_SUFFIX)


def is_never_built(path: str) -> bool:
    """Whether Go's tools pass over the file, as `go build ./...` does."""
    return path.endswith(GO_SUFFIX) and re.search(_NOT_BUILT_BY_GO, f"/{path}") is not None


def as_folder_file(path: str) -> str:
    """Rust's `api.rs` and `api/mod.rs` are two spellings of one module. It gives the second."""
    is_beside = path.endswith(RUST_SUFFIX) and not f"/{path}".endswith(_RUST_ROOTS)
    return f"{path.removesuffix(RUST_SUFFIX)}/mod.rs" if is_beside else path


def steers_imports(path: str) -> bool:
    """Whether a resolver may read the file. Of source files, they read only those that configure tools."""
    name = path.rpartition("/")[2]
    return not name.endswith(CODE_SUFFIXES) or name == "setup.py" or is_tool_config(name)


def is_tool_config(name: str) -> bool:
    return any(mark in name for mark in TOOL_CONFIG_MARKS)
