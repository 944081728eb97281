"""The built-in operators, methods and functions of Python."""
