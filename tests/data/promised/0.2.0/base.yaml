version: 1
requires: 0.2
formats:
  - name: outline
    summary: An indented tree with inclusive counts
    detect: '^outline$'
    ignore: '^outline$'
    frame: '^(?<indent> *)(?<function>\w+) (?<count>\d+)$'
    tree: inclusive
readers:
  - auto: new.txt
baseline:
  - auto: old.txt
filters:
  - hide: {match: '^log$', optional: true}
writers:
  - budget:
      id: gate
      locked: true
      path: gate.md
      format: markdown
      compare: share
      rules:
        - {match: '^parse$', increase: 10%, required: true}
