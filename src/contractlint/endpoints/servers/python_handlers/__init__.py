"""What the frameworks of Python share: paths, and what a handler reads and returns."""
