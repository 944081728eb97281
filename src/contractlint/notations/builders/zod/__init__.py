"""Zod 3, Zod 4 and Zod Mini."""
