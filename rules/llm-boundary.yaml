# Guards fixtures/llm-boundary:
#   contractlint check fixtures/llm-boundary/drifted --config rules/llm-boundary.yaml

contracts:
  message-roles:
    reason: A system instruction goes in `system`, never in `messages`.
    field: role
    expect: { enum: [user, assistant, tool] }
    declarations:
      - packages/api/index.ts#ChatMessage
      - packages/runner/schemas.ts#StoredMessageSchema
      - packages/llm/src/types.ts#messageProblem
      - packages/server/schemas.ts#MessageSchema
      - openapi.yaml#Message

  system-role-refusal:
    reason: A refusal says where the instruction belongs.
    field: role
    refuses:
      - { value: system, message: "'system' field" }
    declarations:
      - { at: packages/llm/src/types.ts#messageProblem, side: consumer }
      - { at: packages/server/schemas.ts#MessageSchema, side: consumer }

  requests-check-their-messages:
    reason: A role is refused only if the check of the whole request gets as far as each message.
    field: messages[].role
    refuses: [narrator]
    declarations:
      - { at: packages/llm/src/types.ts#chatRequestProblem, side: consumer }
      - { at: packages/llm/src/types.ts#objectRequestProblem, side: consumer }
      - { at: packages/server/schemas.ts#ChatRequestSchema, side: consumer }
      - { at: packages/server/schemas.ts#ObjectRequestSchema, side: consumer }

  cache-default:
    reason: Caching is on unless a request says `cache` is false.
    field: cache
    expect: { type: boolean, optional: true, default: true }
    declarations:
      - { at: packages/llm/src/types.ts#ChatRequest, doc: leaves the field out }
      - { at: packages/llm/src/types.ts#ObjectRequest, doc: leaves the field out }
      - packages/llm/src/types.ts#chatRequestProblem
      - packages/llm/src/types.ts#objectRequestProblem
      - packages/server/schemas.ts#ChatRequestSchema
      - packages/server/schemas.ts#ObjectRequestSchema
      - openapi.yaml#POST /api/llm/text
      - openapi.yaml#POST /api/llm/object
      - { at: packages/server/cache.ts#wantsCaching, as: default }
      - { at: packages/server/handlers.ts#generateText, as: default, variable: payload }
      - { at: packages/server/handlers.ts#generateObject, as: default, variable: payload }

  cache-refusal:
    reason: A refusal names the field to change.
    field: cache
    refuses:
      - { value: "yes", message: "'cache'" }
    declarations:
      - { at: packages/llm/src/types.ts#chatRequestProblem, side: consumer }
      - { at: packages/llm/src/types.ts#objectRequestProblem, side: consumer }

  routes:
    reason: The README and the OpenAPI file list what the server answers.
    declarations:
      - { at: packages/server/routes.ts, as: routes }
      - { at: openapi.yaml, as: routes }
      - { at: packages/llm/README.md#Routes, as: routes }

  chat-request-is-json:
    reason: Requests travel as JSON.
    json: true
    declarations: packages/llm/src/types.ts#ChatRequest

  object-request-is-json:
    reason: Requests travel as JSON, and so does the schema inside this one.
    json: true
    declarations: packages/llm/src/types.ts#ObjectRequest

patterns:
  text-handler-validates:
    reason: The handler reads the raw body, so it must refuse a bad one itself.
    from: packages/server/handlers.ts#generateText
    require: '(\w+) = chatRequestProblem\(payload\);\s+if \(\1\) return'

  object-handler-validates:
    reason: The handler reads the raw body, so it must refuse a bad one itself.
    from: packages/server/handlers.ts#generateObject
    require: '(\w+) = objectRequestProblem\(payload\);\s+if \(\1\) return'

boundaries:
  llm-reaches-a-browser:
    reason: "@acme/llm is bundled for browsers, so it loads no provider SDK and nothing of Node."
    from: packages/llm/**
    allow: ["@acme/api", "@acme/utils"]
    deny: ["node:*"]
    transitive: true

cycles:
  no-package-cycles:
    reason: Each package must build without those that use it.
    level: package
    from: packages/**
