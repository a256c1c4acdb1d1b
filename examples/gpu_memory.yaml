# The ten instructions that waste most memory traffic, as a table and as a flame graph:
#   stackpipe run examples/gpu_memory.yaml [YOUR_TRACE]
version: 1
plugins: [gpu_memory]
readers:
  - gpu_memory: examples/transpose.trace
writers:
  - top:
      metric: wasted_bytes
      limit: 10
      filters:
        - max_depth: 1          # the instruction, whatever its patterns
  - flamegraph:
      path: out/gpu_memory.svg
      metric: wasted_bytes
      title: Wasted bytes by instruction and access pattern
      sort: width
