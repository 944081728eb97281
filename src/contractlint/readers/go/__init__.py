"""Go types as encoding/json reads and writes them, and Go constants."""
