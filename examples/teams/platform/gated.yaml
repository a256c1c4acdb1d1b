# The base with the gate that every service must pass. A team can add rules to it, and cannot loosen it.
# stackpipe run PIPELINE NEW_RUNS --baseline OLD_RUNS
extends: base.yaml
vars:
  verdict: text             # or markdown, or junit
baseline:
  - auto: {id: earlier, path: baseline}
add:
  writers:
    - budget:
        id: gate
        locked: true
        min_baseline_runs: 5
        format: ${verdict}
        rules:
          - {match: '.', increase: 15%}     # the whole program
