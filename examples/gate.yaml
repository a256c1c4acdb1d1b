# Compares a recording with an earlier one, and fails with exit status 3 if it is over budget.
# From the top of the repository: stackpipe run examples/gate.yaml [NEW_RUN...] [--baseline OLD_RUNS]
version: 1
readers:
  - perf: examples/ledger-next.perf
baseline:
  - perf: examples/ledger.perf
filters:
  - rename: {preset: pool_threads}
  - hide: '^(std::|__libc|\[)'
writers:
  - flamegraph: {path: out/changes.svg, title: Ledger against its baseline}
  - top: {path: out/changes.md, limit: 10}
  - budget:
      rules:
        - {match: checksum, self: 20%}
        - {match: '^ledger::post$', total: 250ms, increase: 25%}
