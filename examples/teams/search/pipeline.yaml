# A Node service, recorded five times a side with node --cpu-prof. The new side is slower, so the gate fails.
extends: [node, ../platform/gated.yaml]
vars:
  service: search
change:
  profile:
    path: ${here}/new
  earlier:
    path: ${here}/old
add:
  gate:
    rules:
      - {match: '\btokenize\b', increase: 10%}
      - {match: '\brank\b', increase: 10%}
  writers:
    - top: {path: '${out}/changes.md', limit: 5}
