extends: base.yaml
add:
  gate:
    rules:
      - {match: '^main$', self: 50%}
  writers:
    - folded: {annotate: true, normalize: true}
