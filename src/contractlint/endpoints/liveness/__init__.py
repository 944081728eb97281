"""Tells whether a piece of code can run. A fault in code that cannot breaks nothing.

`calls` asks it of calls. `reachability` searches backwards from the code to an entry point. `loading` knows
which files import a script and which are entry points, `steps` follows a function through one script, and
`mentions` finds names.
"""
