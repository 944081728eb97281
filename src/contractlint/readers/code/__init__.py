"""One evaluator for the constants and functions of every language."""
