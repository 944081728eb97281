# From tach.toml of GridTools/gt4py at bfe883c161. Left out: `exact`.
boundaries:
  eve: {from: src/gt4py/eve, deny: "gt4py.{_core,cartesian,next,storage}", kinds: [load, lazy]}
  core: {from: src/gt4py/_core, deny: "gt4py.{cartesian,next,storage}", kinds: [load, lazy]}
  storage: {from: src/gt4py/storage, deny: "gt4py.{cartesian,next}", kinds: [load, lazy]}
  front-ends: {each: "src/gt4py/{cartesian,next}", deny: "gt4py.{cartesian,next}", kinds: [load, lazy]}
