"""contractlint.yaml: its types and how it is loaded.

`options` has the keys. `loading` reads a file into one `rule` for each entry, by way of `parsing`, and
`mistakes` words what is wrong with it.
"""
