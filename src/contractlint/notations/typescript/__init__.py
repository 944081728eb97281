"""TypeScript and JavaScript declarations as shapes.

reader          finds what a reference names, and hands it on as a type or a value
stated          reads a type where it is used, as on a parameter
schema_values   finds the schema that a value in a function is or is parsed by
libraries       the table of the libraries that are understood
constants       the values of constants, with those libraries plugged into the evaluator
types/          types, worked out as the compiler would
declarations    from such a type to a declaration
"""
