"""Database schemas. Each notation fills in the `Table` of `rows`, and that becomes the shape of a row.

The notations are `sql/`, `django_migrations/`, `prisma/` and `orms/`, and `catalog` lists their tables.
`lag` finds what a model needs that its migrations lack, and `other_changes` what may make up for that.
`inserts` finds what code stores in a column, `queries` what it gets back, and `script_types` the types that
TypeScript derives.
"""
