"""Lockfiles of every supported package manager, read into one model.

`model` is that model and the helpers that formats share, each package manager has one module, and `loading`
picks the module by the file's name.
"""
