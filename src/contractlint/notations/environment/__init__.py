"""The names of environment variables: those that a `dotenv` file lists, and those that `code` reads.

`names` works out the key of a read, and `settings` lists the keys of classes that a library fills in.
"""
