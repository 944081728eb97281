"""Finds, with no config, the declarations that the code shows to be one contract, and where they differ.

`auditing` runs the `stages`, and gives the types of `results`:

1. `inventory` lists what the product's files declare. The package `pairing` reads them, and pairs namesakes.
2. Each kind of `evidence` gives pairs of entries, or findings of its own. `grouping` joins the pairs.
3. `assessment` compares each pair, with `spelling` settled. `effects` says what a difference can break, the
   evidence says whether it does, and `usage` whether anything uses the declarations.
4. The findings are ranked, `cycles` adds the import cycles, and `folding` shows each cause once.
"""
