"""Database schemas. Each notation fills in the `Table` of `model`, and that becomes the shape of a row."""
