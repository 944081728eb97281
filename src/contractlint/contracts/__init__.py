"""Compares the sides of one contract and words the findings, for the rules and the audit alike."""
