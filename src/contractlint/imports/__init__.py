"""Scanners, resolvers and the import graph."""
