"""Schemas that are built by calls in TypeScript: Zod, Valibot and TypeBox."""
