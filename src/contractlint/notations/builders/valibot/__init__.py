"""Valibot."""
