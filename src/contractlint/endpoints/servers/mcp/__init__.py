"""MCP tools, in the TypeScript and Python SDKs.

`tools` finds them. On a low-level server, `schemas` reads what each publishes, `dispatch` what its handler
holds the arguments to, and `drift` compares the two. `branches` finds those that the handler leaves out, and
`requests` recognises the parts of a call. The clients are models, so no call is linked to a tool.
"""
