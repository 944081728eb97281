"""Finds the imports of a script, and the kind of each.

`imports` searches with regular expressions, `lexer` tells code from text for it, and `components` cuts
scripts out of markup. `uses` looks at how imported names are used, and `exports` tells types from values;
`kinds` puts those two together. Where patterns cannot tell, `tree` asks a real parser about an `excerpt`.
"""
