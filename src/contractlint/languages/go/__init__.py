"""Go source: parsing, name lookup and lowering."""
