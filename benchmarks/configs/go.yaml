# For the `src` folder of Go. `cmd` is a module of its own, which `go list ./...` leaves out too.
exclude: cmd
boundaries:
  layers:
    layers: [net/http, crypto/tls, "net/*.go", fmt, "os/*.go", "io/*.go", errors, "runtime/*.go"]
  no-profiler-by-accident: {deny: ./net/http/pprof}
