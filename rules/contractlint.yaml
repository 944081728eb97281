# Guards this project itself. The root contractlint.yaml includes it.

boundaries:
  layers:
    reason: Readers never compare, the comparer never parses, and rules never print.
    layers:
      - [src/contractlint/cli, "src/contractlint/{__init__,__main__,api}.py"]
      - src/contractlint/reports
      - [src/contractlint/proposing, src/contractlint/since/audits.py]
      - src/contractlint/audit
      - "src/contractlint/{checking,comparing}.py"
      - src/contractlint/since
      - src/contractlint/running.py
      - src/contractlint/explain
      - src/contractlint/rules
      - src/contractlint/suppressions
      - src/contractlint/pairing
      - src/contractlint/contracts
      - src/contractlint/endpoints
      - src/contractlint/notations
      - src/contractlint/evaluate
      - src/contractlint/imports
      - src/contractlint/languages
      - src/contractlint/lockfiles
      - src/contractlint/ir
      - src/contractlint/shapes
      - src/contractlint/config
      - src/contractlint/documents
      - src/contractlint/project
      - [src/contractlint/core, src/contractlint/suppressions/__init__.py]

  parsers-stay-in-languages:
    reason: Everything else reads outlines and the common form, so a new language changes nothing there.
    from: src/**
    exclude: src/contractlint/languages/**
    deny: [libcst, "tree_sitter*"]

  quick-start:
    reason: A check that the cache answers must not pay for loading a parser.
    from: [src/contractlint/cli/check.py, src/contractlint/checking.py]
    kinds: load
    transitive: true
    deny: [antlr4, dotenv, graphql, jinja2, jsonschema, libcst, regex, rich, sqlglot, "tree_sitter*", yaml]

  offline:
    reason: The checkout is enough, so nothing is downloaded.
    from: src/**
    deny: [http.client, http.server, socket, ssl, urllib.request]

  cache-is-data:
    reason: Loading a cache must never run code. Workers pickle only what they send down their own pipes.
    from: src/**
    exclude: src/contractlint/project/parallel.py
    deny: [marshal, pickle, shelve]

cycles:
  no-file-cycles:
    from: src/**

  no-package-cycles:
    reason: A lazy or type-only import must not hide that two packages need each other.
    between: src/contractlint/*
    kinds: [load, lazy, type]
