"""Finds endpoints. `table` lists the frameworks, and each has a module that gives its endpoints.

Most frameworks register handlers on routers and mount those on one another. `routers` is that graph, and
`routing` follows it through the code, so such a framework only says what each of its calls means.
`setup_calls` picks the calls that `routing` enters, and `path_rewrites` finds middleware that changes a path.
"""
