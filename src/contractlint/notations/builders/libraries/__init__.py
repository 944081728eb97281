"""One table of functions for each library. `steps` holds the checks and wrappers that they share."""
