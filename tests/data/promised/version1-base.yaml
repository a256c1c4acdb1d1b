readers:
  - folded:
      path: ${here}/version1.folded
      labels: {team: a}
filters:
  - min_samples: {id: rare, count: 100}
  - hide: {id: noise, match: parse}
writers:
  - folded: "-"
