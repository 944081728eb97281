"""Classes whose decorators decide what they accept and give: class-validator and class-transformer.

decorators    which decorator this is, by the import that it comes from
constraints   what each of class-validator's decorators allows
classes       the decorated members of a class, with those that it inherits
mapped        NestJS's `PartialType` and its kin
fields        from one member to its field
shapes        from a class to its shapes; this is what the table of libraries names

A value must fit both the declared type and the validators. The library does not enforce the type, but the
code that takes the value relies on it.
"""
