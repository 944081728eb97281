"""Readers turn a notation into shapes. They never compare.

`table` picks the reader of a file, which answers one of the `references` with a declaration. `stated` does
the same for a type that code states.

    types in code    typescript/, python/, rust/, go/
    libraries        builders/ (Zod, Valibot, TypeBox), class_validator/, django/, marshmallow
    schemas          json_schema/ (with OpenAPI), protobuf/, graphql/, databases/
    lists of values  values, evaluated, constant_lists, text_lists, matches, markdown, environment/, routes/

`views`, `one_of`, `scalar_types` and `generics` hold what several readers share.
"""
