"""What talks to what: the endpoints that servers answer, the calls that clients make, and the links.

Start at `model`, which has `Endpoint` and `Call`, and at `survey`, which runs the first two steps.

1. Find. `scope` says which files count. `servers/` gives their endpoints and `clients/` their calls.
   `payloads` gives the shape of a value that is sent, with `script_values`, `python_values` and `go_values`
   for what each language makes, and `script_instances` for a script's own classes. `stored_values` reads
   tables and caches, and `selected_rows` raw SQL. `usage` follows what code does with a value that has no
   type, and `triggers` takes apart the tests that refuse one.
2. Link. `linking` gives the `links`: `matching` compares paths, and `bases`, `prefixes` and `proxies` settle
   what the code leaves open. `diagnosis` says why a call has no endpoint, `slips` which one it just misses,
   and `unread_routes` whether one may exist all the same.
3. Compare. `mismatches` lists the differences of a link, and `requests` and `responses` weigh them.
   `undeclared` adds what is read past a type, and `verdicts` keeps the `breakages`.
4. Word. `wording` makes findings of those, and `unlinked` of the calls without an endpoint.

Other uses of the endpoints: `spec` and `guards` hold them to an OpenAPI document, `changes` to an earlier
version, and `export` writes them as one. `references` and `route_lists` let a contract name them.
`path_parameters` holds a handler to its own route.
"""
