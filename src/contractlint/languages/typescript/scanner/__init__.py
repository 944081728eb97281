"""Finds the imports of one script from its bytes alone.

`imports` searches with regular expressions, `lexer` tells code from text for it, and `components` cuts
scripts out of markup. `uses` looks at how imported names are used, and `exports` tells types from values.
Where patterns cannot tell, `tree` asks a real parser, mostly about an `excerpt` of the script.
"""
