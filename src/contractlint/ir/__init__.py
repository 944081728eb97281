"""The common form of code, which every language is lowered to."""
