"""JSON, YAML and TOML as one tree of nodes that know their place."""
