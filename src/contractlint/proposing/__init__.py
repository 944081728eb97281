"""Works out the config that `init` writes. Each kind of rule is proposed by one module.

Start at `plan`. It runs an audit, and asks `calls`, `imports` (with `structure`), `mirrors` and `contracts`
for their `proposals`. The last two choose among the pairs of namesakes, and of equal `lists`. `guarded`
drops what other rules already do, and `writing` spells the rest as YAML.
"""
