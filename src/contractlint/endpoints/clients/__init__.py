"""Finds the calls that clients make, through the project's own wrappers and base classes.

`table` lists the libraries, each of which turns one call of its own into a `Request`. `search` finds those
calls and follows wrappers outwards. `urls`, `parameters`, `sent` and `replies` work out the path and
the data, and `edits` what may change that data on its way. The `reply_` modules are the parts of `replies`.
`markup_code` and `page_globals` find the code that stands outside a module.
"""
