"""The rows that a driver gives for a `SELECT` which names its columns. Only their keys are known."""

import re
from collections.abc import Iterator

from contractlint.core.errors import InputError
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import match_name, only, spellings
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Attribute, Element, Origin, Result, Site
from contractlint.ir import form
from contractlint.notations.databases.sql.tokens import Script, Token, tokenize
from contractlint.shapes.model import Anything, Array, Field, Object, Shape

_SQLITE = re.compile(r"(?:better-sqlite3|bun:sqlite|node:sqlite)[\w.]*\(\)\.(?:prepare|query)\(\)\.(all|get)")
_POSTGRES = re.compile(r"pg\.(?:default\.)?(?:Pool|Client|PoolClient)\(\)(?:\.connect\(\))?\.query")
_MYSQL = re.compile(r"mysql2/promise\.[\w.]+\(\)(?:\.getConnection\(\))?\.(?:query|execute)")
_RUN_AND_FETCH = ("fetch", "fetchrow", "fetch_all", "fetch_one")
_FETCH = ("fetchall", "fetchone", "fetchmany", "mappings", "all", "first")


def selected_in_script(origin: Origin) -> tuple[Shape, Site] | None:
    """With the call that runs the query."""
    match origin:
        case Result(site=site) if found := match_name(site.callee, _SQLITE):
            prepared = only(getattr(only(site.callee), "owner", None))
            row = _row(prepared.site.argument(0)) if isinstance(prepared, Result) else None
            return (Array(origin.span, row) if found[1] == "all" else row, site) if row else None
        case Attribute(name="rows" | "0") if isinstance(result := only(origin.owner), Result):
            is_postgres = origin.name == "rows"
            if match_name(result.site.callee, _POSTGRES if is_postgres else _MYSQL):
                row = _row(result.site.argument(0), folds_case=is_postgres)
                return (Array(origin.span, row), result.site) if row else None
    return None


def selected_in_python(row: Origin) -> Shape | None:
    """For a row that is made into a dictionary. Any other may be a tuple."""
    made = only(row)
    made = only(made.collection) if isinstance(made, Element) else made
    query = _query_of(made.site) if isinstance(made, Result) else None
    folded, written = _row(query, folds_case=True), _row(query)
    # The database is not known, so the names must be the same in all.
    return written if folded and written and folded.fields.keys() == written.fields.keys() else None


def _query_of(site: Site) -> Origin | None:
    name, callee = callee_name(site.form), site.form.callee
    if name in ("execute", *_RUN_AND_FETCH):
        return site.argument(0)
    if name not in _FETCH or not isinstance(callee, form.Member):
        return None
    flow = flow_of(site.frame.code)
    earlier = [
        call
        for method, cursor, call in flow.method_calls
        if method == "execute" and cursor.span.text == callee.target.span.text
        if call.span.end <= site.span.start
    ]
    if earlier:
        is_sure = set(flow.guards.get(earlier[-1], ())) <= set(flow.guards.get(site.form, ()))
        return site.frame.site(earlier[-1]).argument(0) if is_sure else None
    result = only(site.frame.trace(callee.target))
    return _query_of(result.site) if isinstance(result, Result) else None


def _row(query: Origin | None, *, folds_case: bool = False) -> Object | None:
    """Whatever is filled in at run time has to come after the columns."""
    starts = {way[0] if way else None for way in spellings(query)} if query else set()
    texts = sorted(start for start in starts if isinstance(start, str))
    if query is None or len(texts) != len(starts):
        return None
    scripts = [Script(text, (only(query) or query).span, is_filled_in=True) for text in texts]
    rows = [_columns(script, folds_case) for script in scripts]
    is_same = rows and all(row and row.keys() == (rows[0] or {}).keys() for row in rows)
    return Object(scripts[0].span, rows[0]) if is_same and rows[0] else None


def _columns(script: Script, folds_case: bool) -> dict[str, Field] | None:
    if not script.text.lstrip().upper().startswith("SELECT"):
        return None
    try:
        tokens = tokenize(script, "postgres")
    except InputError:
        return None
    fields = {}
    for item in _select_list(tokens):
        is_named = len(item) == 1 or (len(item) == 3 and item[1].word == ".")
        if not (is_named or (len(item) > 2 and item[-2].word == "AS")) or not item[-1].text.isidentifier():
            return None
        last = item[-1]
        name = last.text.lower() if folds_case and last.word else last.text
        span = script.place(last.start, last.end)
        fields[name] = Field(name, span, Anything(span))
    return fields


def _select_list(tokens: list[Token]) -> Iterator[list[Token]]:
    """The tokens of each column, and an empty list if they are cut off."""
    item: list[Token] = []
    depth = 0
    for token in tokens[2 if [one.word for one in tokens[1:2]] == ["DISTINCT"] else 1 :]:
        depth += (token.word in ("(", "[")) - (token.word in (")", "]"))
        if depth or token.word not in (",", "FROM"):
            item.append(token)
            continue
        yield item
        if token.word == "FROM":
            return
        item = []
    yield []
