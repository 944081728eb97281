# From .dependency-cruiser.cjs of 256Taras/fastify-typescript-drizzle-starter-kit at b86594fe41.
# Left out: no-orphans, not-to-deprecated and no-duplicate-dep-types; handler-to-domain-or-repository names no
# file. `declared` stands for no-non-package-json and not-to-unresolvable, and also refuses devDependencies.
boundaries:
  no-deprecated-core: {from: src, deny: [async_hooks, punycode, domain, constants, sys], severity: warning}
  no-non-package-json: {from: src, deny: [third-party, "!declared"]}
  route-to-handler-only:
    from: src/modules/*/**/*.router.v*.ts
    allow: ["./src/modules/*/**/*.{handler,schemas,contracts,events}.ts", ./src/libs, third-party]
  no-repository-in-routes: {from: src/modules/*/**/*.router.v*.ts, deny: ./src/modules/*/**/*.repository.ts}
  no-cross-module-imports:
    each: src/modules/*
    deny: [./src/modules/*/**, "!./src/modules/*/**/*.{events,contracts,model}.ts"]
cycles:
  no-circular: {from: src, kinds: [load, type, lazy]}
