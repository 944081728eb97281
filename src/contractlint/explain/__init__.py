"""The help that ships with the tool.

`codes/` has a Markdown page for each code, which `pages` reads for `explain`, docs/codes.md and SARIF.
`examples` parses the small repositories in those pages and in the tests. `config_schema` is for editors.
"""
