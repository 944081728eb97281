# From tach.toml of Chia-Network/chia-blockchain at d61ed07dee. Nothing is left out.
boundaries:
  protocols: {each: chia/protocols, deny: [./chia/*/**, "!./chia/{types,util}", "!./chia/_tests"], kinds: [load, lazy]}
  pools: {each: chia/pools, deny: [./chia/*/**, "!./chia/{consensus,protocols,server,types,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  consensus: {each: chia/consensus, deny: [./chia/*/**, "!./chia/{types,util}", "!./chia/_tests"], kinds: [load, lazy]}
  server: {each: chia/server, deny: [./chia/*/**, "!./chia/{daemon,protocols,rpc,ssl,types,util}", "!./chia/_tests"], kinds: [load, lazy]}
  simulator: {each: chia/simulator, deny: [./chia/*/**, "!./chia/{apis,cmds,consensus,daemon,farmer,full_node,harvester,introducer,plotting,protocols,rpc,seeder,server,solver,ssl,timelord,types,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  full_node: {each: chia/full_node, deny: [./chia/*/**, "!./chia/{apis,consensus,protocols,rpc,server,types,util}", "!./chia/_tests"], kinds: [load, lazy]}
  data_layer: {each: chia/data_layer, deny: [./chia/*/**, "!./chia/{apis,protocols,rpc,server,ssl,types,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  apis: {each: chia/apis, deny: [./chia/*/**, "!./chia/{protocols,server}", "!./chia/_tests"], kinds: [load, lazy]}
  introducer: {each: chia/introducer, deny: [./chia/*/**, "!./chia/{apis,full_node,protocols,rpc,server,types,util}", "!./chia/_tests"], kinds: [load, lazy]}
  plot_sync: {each: chia/plot_sync, deny: [./chia/*/**, "!./chia/{consensus,plotting,protocols,server,util}", "!./chia/_tests"], kinds: [load, lazy]}
  farmer: {each: chia/farmer, deny: [./chia/*/**, "!./chia/{apis,consensus,daemon,harvester,plot_sync,pools,protocols,rpc,server,ssl,types,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  plotters: {each: chia/plotters, deny: [./chia/*/**, "!./chia/{plotting,util}", "!./chia/_tests"], kinds: [load, lazy]}
  ssl: {each: chia/ssl, deny: [./chia/*/**, "!./chia/{util}", "!./chia/_tests"], kinds: [load, lazy]}
  timelord: {each: chia/timelord, deny: [./chia/*/**, "!./chia/{apis,consensus,protocols,rpc,server,types,util}", "!./chia/_tests"], kinds: [load, lazy]}
  legacy: {each: chia/legacy, deny: [./chia/*/**, "!./chia/{util}", "!./chia/_tests"], kinds: [load, lazy]}
  rpc: {each: chia/rpc, deny: [./chia/*/**, "!./chia/{protocols,server,types,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  harvester: {each: chia/harvester, deny: [./chia/*/**, "!./chia/{apis,consensus,plot_sync,plotting,protocols,rpc,server,types,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  cmds: {each: chia/cmds, deny: [./chia/*/**, "!./chia/{consensus,daemon,data_layer,farmer,full_node,harvester,plotters,plotting,pools,protocols,rpc,server,simulator,solver,ssl,types,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  daemon: {each: chia/daemon, deny: [./chia/*/**, "!./chia/{cmds,plotters,server,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  wallet: {each: chia/wallet, deny: [./chia/*/**, "!./chia/{apis,consensus,daemon,data_layer,full_node,pools,protocols,rpc,server,simulator,types,util}", "!./chia/_tests"], kinds: [load, lazy]}
  types: {each: chia/types, deny: [./chia/*/**, "!./chia/{util}", "!./chia/_tests"], kinds: [load, lazy]}
  clvm: {each: chia/clvm, deny: [./chia/*/**, "!./chia/_tests"], kinds: [load, lazy]}
  plotting: {each: chia/plotting, deny: [./chia/*/**, "!./chia/{consensus,daemon,types,util,wallet}", "!./chia/_tests"], kinds: [load, lazy]}
  solver: {each: chia/solver, deny: [./chia/*/**, "!./chia/{apis,consensus,protocols,rpc,server,types,util}", "!./chia/_tests"], kinds: [load, lazy]}
  seeder: {each: chia/seeder, deny: [./chia/*/**, "!./chia/{apis,consensus,full_node,protocols,rpc,server,types,util}", "!./chia/_tests"], kinds: [load, lazy]}
