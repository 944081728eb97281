"""Works out the config that `init` writes. Each kind of rule is proposed by one module."""
