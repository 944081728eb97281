"""Schemas that are built by calls in TypeScript.

The evaluator runs the code that builds a schema, and this package plays the library's part. To add a library,
give it a folder here and a row in `notations/typescript/libraries.py`.

zod/, valibot/, typebox/   each library's functions, exported types and behaviours
common/                    the checks and wrappers from which they put their functions together
schemas                    the one form that all those functions give
dialects, versions         how libraries differ, and which version a file gets
loading, natives           modules, schemas and calls as values of the evaluator
conversions                from those values to JSON and back
operations                 schemas made from schemas: `pick`, `extend`, `partial`
messages, parsing          custom error text; `parse` and its kin inside a validator function
meaning/                   from a schema to the shapes that are compared
"""
