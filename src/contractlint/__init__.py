"""Finds drift between the declarations of one contract, forbidden imports and import cycles."""
