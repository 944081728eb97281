"""Lockfiles of every supported package manager, read into one model."""
