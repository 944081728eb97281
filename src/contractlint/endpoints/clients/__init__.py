"""Finds calls. `table` lists the libraries, and each has a module that says what its requests are."""
