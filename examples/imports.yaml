# A format that is declared in its pipeline: what 'python3 -X importtime' prints. The recording is of 'import json'.
#   stackpipe run examples/imports.yaml
version: 1
formats:
  - name: importtime
    summary: The time that each of Python's imports takes
    detect: '^import time: self \[us\]'
    ignore: '^import time: self \[us\]'
    frame: '^import time: +(?<weight>\d+) \| +\d+ \|(?<indent> +)(?<function>\S+)$'
    tree: self
    order: leaf_first
    metric: time
    unit: us
readers:
  - auto: examples/imports.txt
writers:
  - flamegraph: {path: out/imports.svg, title: Imports}
  - top: {limit: 5, sort: total}
