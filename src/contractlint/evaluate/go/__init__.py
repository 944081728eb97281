"""Go's constants, and the slices and maps that its variables start as."""
