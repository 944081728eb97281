"""Finds the imports of one file from its bytes alone."""
