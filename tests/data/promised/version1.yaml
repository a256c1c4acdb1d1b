version: 1
requires: 0.1
extends: [go, version1-base.yaml]
vars: {depth: 9}
change:
  rare: {count: 2}
  noise: off
filters:
  - rename: {match: '^(work)_\d+$', to: $1, before: rare}
  - group_by: team
  - max_depth: ${depth}
