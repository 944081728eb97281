# Guards fixtures/model-selection:
#   contractlint check fixtures/model-selection/drifted --config rules/model-selection.yaml

contracts:
  provider-field:
    reason: Completions and sessions choose a provider in the same way.
    field: provider
    expect: { type: string, optional: true }
    declarations: &requests
      - openapi.yaml#POST /completions
      - openapi.yaml#POST /runs/{runId}/sessions
      - crates/types/src/requests.rs#CompletionRequest
      - crates/types/src/requests.rs#SessionRequest
      - client/src/requests.ts#CompletionRequest
      - client/src/requests.ts#SessionRequest
      - client/src/requests.ts#checkChoice

  model-field:
    reason: Completions and sessions choose a model in the same way, and an empty name is an error.
    field: model
    expect: { type: string, minLength: 1, optional: true }
    accepts: ["northwind/breeze-2:latest"]
    declarations: *requests

  unknown-model-policy:
    declarations:
      - crates/types/src/requests.rs#UnknownModelPolicy
      - openapi.yaml#UnknownModelPolicy
      - client/src/requests.ts#UnknownModelPolicy
      - docs/model-selection.md#Policies.Policy

  models-are-in-the-catalog:
    reason: An alias, a provider's default or a shortcut must lead to a model of the catalog.
    declarations:
      - { at: catalog.toml#/models/*/id, side: consumer }
      - { at: catalog.toml#/aliases/*, side: producer }
      - { at: catalog.toml#/providers/*/default, side: producer }
      - { at: client/src/requests.ts#SHORTCUTS, as: values, side: producer }

  providers-are-in-the-catalog:
    declarations:
      - { at: catalog.toml#/providers, as: keys, side: consumer }
      - { at: catalog.toml#/models/*/provider, side: producer }

  old-events-load:
    reason: Events from before `selection` are still in the logs.
    accepts:
      - { provider: northwind, model: breeze-2 }
    declarations:
      - openapi.yaml#SessionCreated
      - crates/types/src/events.rs#SessionCreated

  picker-pin:
    reason: The manifest, the lockfile and the docs name one revision of model-picker.
    declarations:
      - Cargo.toml#/workspace/dependencies/model-picker/rev
      - { at: Cargo.lock, match: '/model-picker\?rev=\w+#(\w+)' }
      - { at: docs/model-selection.md, match: 'pinned at `(\w+)`' }

  routes:
    declarations:
      - { at: crates/server/src/lib.rs, as: routes }
      - { at: openapi.yaml, as: routes }
      - { at: docs/model-selection.md#Requests, as: routes }

boundaries:
  only-llm-uses-the-picker:
    reason: Every other crate selects a model through acme-llm.
    from: crates/**
    exclude: crates/llm/**
    deny: model-picker

dependencies:
  one-picker:
    reason: The types of two copies do not mix, and each would have its own policy.
    lockfile: Cargo.lock
    single: model-picker

patterns:
  provider-stays-separate:
    reason: A model name may hold `/` or `:`, so a joined string cannot be taken apart again.
    from: [crates/**/*.rs, client/src/**]
    forbid:
      - '\{[\w.]*provider\}[/:]\$?\{'
      - '"\{\}[/:]\{\}",\s*[\w.&]*provider'
      - 'provider\s*\+\s*"[/:]"'

  server-refuses-an-empty-model:
    reason: A serde type cannot state a minimum length, so the check is code.
    from: crates/llm/src/lib.rs#choose
    require: 'if model\.is_some_and\(str::is_empty\) \{\s+return Err'

  handlers-share-one-resolver:
    from: [crates/server/src/lib.rs#complete, crates/server/src/lib.rs#create_session]
    require: '\bchoose\('

  no-fallback-resolver:
    reason: A model that is unavailable is an error; no other is tried in its place.
    from: crates/**/*.rs
    forbid: '\b(resolve_fallback|FallbackTarget)\b'
