"""Finds the imports of one file from its bytes alone. `files` is the way in, and `found` what comes out.

`python` and `javascript` search with regular expressions; `javascript_lexer` tells code from text for the
latter, and `components` cuts scripts out of markup. `javascript_uses` looks at how imported names are used.
`javascript_exports` tells types from values among the exports.
Where patterns cannot tell, `javascript_tree` asks a real parser, mostly about a `javascript_excerpt`.
"""
