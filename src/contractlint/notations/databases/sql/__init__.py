"""SQL for PostgreSQL, SQLite and MySQL: a file, or a folder of migrations, replayed into a schema.

sqlglot splits the text into tokens and parses expressions. It leaves much of `ALTER` unparsed, so the
statements that change a schema are walked here, token by token.

    migrations, embedded    which texts run, and in what order
    alembic                 the same for Alembic, whose operations are put into SQL
    tokens, scripts         from a text to its statements
    replay, tables, types   what each statement does to the `schema`
    selects                 the columns of a table that a query makes
    idle, holes             which statements change nothing, also where a part is not known
    procedures              runs a `DO` block, with its `blocks`, `variables` and tests of `existence`
    shapes, checks          what a column holds in the end
"""
