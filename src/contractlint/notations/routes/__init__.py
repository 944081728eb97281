"""Routes as a list of values: `model` gives all paths one spelling, and `tables` reads them from Markdown."""
