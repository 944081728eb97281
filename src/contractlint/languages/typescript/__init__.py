"""TypeScript and JavaScript source: parsing, name lookup, import resolution and lowering."""
