"""Where an import leads. Symbol lookup and the import graph share these, and each reads only what it must."""
