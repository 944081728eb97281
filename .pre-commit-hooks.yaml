- id: contractlint
  name: contractlint
  description: Finds drift between the declarations of one contract, forbidden imports and import cycles.
  entry: contractlint check
  language: python
  # A finding spans files, and a deletion or a renaming can cause one. So it runs once, for every commit.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
