"""Alembic's migrations, put into SQL so that they are replayed like any others.

revisions   which files run, in what order, and on which database
upgrades    the calls that the `upgrade` of one file makes
operations  the SQL of each call of `op`, with that of its `columns`
"""
