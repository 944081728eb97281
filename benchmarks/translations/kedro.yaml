# From the import-linter contracts in pyproject.toml of kedro-org/kedro at d58a0b1402.
# Its `ignore_imports` become suppression comments. Three more chains are found: they pass through an
# `__init__.py` that an import runs without naming it.
exclude: kedro/templates
boundaries:
  layers:
    each: kedro
    layers: [framework/cli, framework/session, framework/context, framework/project, runner, io, pipeline, config]
    transitive: true
  pipeline-and-io: {each: "kedro/{pipeline,io}", deny: [kedro.pipeline, kedro.io], transitive: true}
  config: {from: kedro/config, deny: [kedro.runner, kedro.io, kedro.pipeline], transitive: true}
  runner-et-al: {from: "kedro/{runner,io,pipeline}", deny: kedro.config, transitive: true}
