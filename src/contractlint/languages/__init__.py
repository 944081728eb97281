"""Source languages: for each one its parser, outline, resolver, import scanner and lowering.

`table` lists the languages, and opens a file as an `ir.modules.Module`. Each of `typescript/`, `python/`,
`rust/` and `go/` has modules of the same names for the same jobs:

    outline      the file as a `Module`
    lowering*    its code in the common form
    scanner      its imports, as the types of `scans`
    linker       where they lead, as the types of `targets` and `edges`
    conventions  how modules and packages are named
    comments     how comments are written

They share `syntax` and `grammars` (tree-sitter), `manifests`, `package_names` and `suffixes`. `summaries`
serves the cache, and `unread` names the languages that are not read.
"""
