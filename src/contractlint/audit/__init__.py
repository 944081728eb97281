"""Finds, with no config, the declarations that state one contract, and where they have drifted."""
