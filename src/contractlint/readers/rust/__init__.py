"""Rust types as serde reads and writes them, and Rust constants."""
