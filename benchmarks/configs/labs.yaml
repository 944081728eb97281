# For commontoolsinc/labs at 0c0261d, where both contracts have drifted.

contracts:
  message-roles:
    field: role
    declarations:
      - packages/api/index.ts#BuiltInLLMMessage
      - packages/runner/src/builtins/llm-schemas.ts#LLMMessageSchema
      - packages/llm/src/types.ts#isLLMMessage
      - packages/toolshed/routes/ai/llm/llm.routes.ts#MessageSchema

  cache-default:
    field: cache
    expect: { type: boolean, optional: true, default: true }
    declarations:
      - packages/llm/src/types.ts#LLMRequest
      - packages/llm/src/types.ts#LLMGenerateObjectRequest
      - packages/llm/src/types.ts#isLLMRequest
      - packages/toolshed/routes/ai/llm/llm.routes.ts#LLMRequestSchema
      - packages/toolshed/routes/ai/llm/llm.routes.ts#GenerateObjectRequestSchema
      - { at: packages/toolshed/routes/ai/llm/llm.handlers.ts#generateText, as: default, variable: payload }
      - { at: packages/toolshed/routes/ai/llm/llm.handlers.ts#generateObject, as: default, variable: payload }

boundaries:
  llm-reaches-a-browser:
    from: packages/llm/**
    exclude: &tests ["**/{test,tests,integration,bench}/**", "**/*.{test,bench}.*"]
    allow: ["@commonfabric/api", "@commonfabric/pure-json", "@commonfabric/utils"]
    deny: "node:*"

cycles:
  no-package-cycles:
    level: package
    from: packages/**
    exclude: *tests
