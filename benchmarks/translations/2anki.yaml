# From .dependency-cruiser.cjs of 2anki/2anki.net at 313f6a8382. Nothing is left out.
# `import { Knex }` that is used only as a type counts as one here, and as a value there.
exclude: ["**/*.test.ts", "**/*.js", "**/{test,__mocks__,migrations}/**"]
boundaries:
  no-knex-value-outside-datalayer:
    from: src
    exclude: ["src/{data_layer,seeds}", src/KnexConfig.ts, src/lib/conversionPool.ts]
    deny: knex
    kinds: [load, lazy]
  data-layer-is-leaf: {from: src/data_layer, deny: "./src/{routes,controllers,usecases}", severity: warning}
  no-layer-skip-to-data-layer: {from: "src/{routes,controllers}", deny: ./src/data_layer, severity: warning}
cycles:
  no-circular: {from: src, kinds: [load, type, lazy], severity: warning}
