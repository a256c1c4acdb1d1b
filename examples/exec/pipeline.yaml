# A reader, a filter and a writer in Python:
#   stackpipe run examples/exec/pipeline.yaml --allow-exec
version: 1
readers:
  - exec:
      path: examples/exec/backtraces.txt
      command: [python3, examples/exec/read_gdb.py]
filters:
  - exec: [python3, examples/exec/mask_ids.py]
writers:
  - folded: "-"
  - exec:
      path: out/calls.dot
      command: [python3, examples/exec/write_dot.py]
