# A perf recording of a small C++ program, as a flame graph, folded stacks and a timeline.
# From the top of the repository: stackpipe run examples/ledger.yaml
version: 1
readers:
  - perf: examples/ledger.perf
writers:
  - flamegraph: {path: out/flame.svg, title: Ledger CPU}
  - folded: out/ledger.folded
  - chrome:
      path: out/trace.json
      filters: # These move self time, so only the timeline gets them.
        - smooth: {window: 2}
        - min_count: 2
