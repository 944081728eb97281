"""The checks, wrappers and formats from which each library puts its functions together."""
