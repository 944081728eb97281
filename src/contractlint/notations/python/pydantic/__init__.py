"""Pydantic 2 and 1: its models, and how it parses the types inside them."""
