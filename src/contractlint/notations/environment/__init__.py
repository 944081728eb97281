"""The names of environment variables: those that a `dotenv` file lists, and those that `code` reads.

`names` spells the key of a read, whose values `keys` finds, with `callbacks` for a function that is
passed on. `settings` lists the keys of classes that a library fills in. `examples` finds the files that offer
variables, and `likeness` tells a misspelt name from another.
"""
