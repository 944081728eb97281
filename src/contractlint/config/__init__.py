"""contractlint.yaml: its types and how it is loaded."""
