"""Rust's constants, and the functions that give defaults."""
