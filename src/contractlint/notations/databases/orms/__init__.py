"""Tables that are declared in code. Each library has a module with `read_table(origin) -> Table | None`."""
