"""Schemas that are built by calls in TypeScript: Zod, Valibot and TypeBox.

The evaluator runs the code that builds a schema, and this package plays the library's part:

packages, versions, loading   which import is which library, at which version
natives, probes               schemas and calls as values of the evaluator
libraries/                    each library's functions, which all give the one form in `schemas`
operations                    schemas made from schemas: `pick`, `extend`, `partial`
messages, parsing             custom error text; `parse` and its kin inside a validator function
meaning/                      from a schema to the shapes that are compared
"""
