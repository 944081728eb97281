# From .importlinter of seddonym/import-linter at ad48a96123.
# Left out: `exhaustive`, and `acyclic_siblings` for single files and for deeper folders.
boundaries:
  layers:
    each: src/importlinter
    layers: [cli.py, ui, api.py, contracts, configuration.py, adapters, application, domain]
    transitive: true
cycles:
  acyclic: {between: src/importlinter/*}
