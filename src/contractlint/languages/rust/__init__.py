"""Rust source: parsing, crates and modules, name lookup and lowering."""
