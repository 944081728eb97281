"""Python types and models as Pydantic, msgspec or plain typing mean them.

`reader` answers a reference to a declaration, and `stated` reads a type where it is used.
Both take three steps.

1. `annotations` turns a type expression into a *term*: a type whose names have been looked up (see `terms`).
2. `classes` and `members` say what a class inherits and declares, and `table` says which library it is from.
3. `builder` turns a term into the shapes that it reads and writes. It hands a class to its library's reader:
   `pydantic`, `msgspec_structs` or `standard_classes`, which all build on `records`.

`custom_code` works out what the user's validators and serializers do to those shapes.
"""
