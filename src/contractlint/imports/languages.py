"""Which files have imports."""

JAVASCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".svelte")
DECLARATION_SUFFIXES = (".d.ts", ".d.mts", ".d.cts")
PYTHON_SUFFIXES = (".py", ".pyi")
CARGO_MANIFEST = "Cargo.toml"
ASSET_SUFFIXES = (
    *(".css", ".scss", ".sass", ".less", ".json", ".yaml", ".yml", ".toml", ".txt", ".md", ".html", ".wasm"),
    *(".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".woff", ".woff2", ".ttf", ".mp4"),
)
"""Files that can be imported but import nothing."""
CODE_SUFFIXES = JAVASCRIPT_SUFFIXES + PYTHON_SUFFIXES
_SCANNED = (*CODE_SUFFIXES, f"/{CARGO_MANIFEST}")


def has_imports(path: str) -> bool:
    return path.endswith(_SCANNED) or path == CARGO_MANIFEST
