"""Python types and models as Pydantic, msgspec or plain typing mean them, and Python functions.

`reader` is the way in, and the rest is four steps.
Finding a name: `statements` splits a file, `bindings` and `modules` follow names, `parsing` parses on demand.
Understanding it: `expressions`, `annotations` (which gives `terms`), `classes`, `members`, `enums`, and
`settings` with `helpers` for what `Field` says. `libraries` gives each library name one spelling.
Making shapes: `builder` hands out to `standard`, `scalars` and `records`, which apply `fields`, `naming`,
`limits`, `coercions`, `hooks` and `core_schemas` under a `context`; `pairs` keeps both directions in step.
Evaluating: `lowering` and `constants` feed the evaluator, and `bridge` asks it questions.
"""
