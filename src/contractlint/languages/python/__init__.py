"""Python source: parsing, name lookup, import resolution and lowering."""
