contracts:
  parcel:
    declarations: [web/parcel.ts#Parcel, parcel.schema.json, server/parcel.ts#parcel]
  weight:
    declarations: [server/parcel.ts#parcel]
    field: grams
    accepts: [0]
  receipt:
    declarations: [web/parcel.ts#Receipt]
    json: true
  retries:
    declarations: [server/parcel.ts#retries]
boundaries:
  browser-safe:
    from: web/**
    deny: ["node:*", ./server/**]
    transitive: true
cycles:
  none: {from: loop/**}
dependencies:
  one-scale:
    lockfile: package-lock.json
    single: scale
patterns:
  no-logging:
    from: server/**
    forbid: 'console\.log'
  strict:
    from: loop/first.ts
    require: use strict
