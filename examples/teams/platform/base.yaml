# What the platform team publishes. Every team's pipeline extends it.
version: 1
requires: 0.1
vars:
  service:                  # no default, so each team must set it
  out: out/${service}
readers:
  - auto: {id: profile}
filters:
  - rename: {id: pools, preset: pool_threads, optional: true}
  - hide: {id: logging, match: '^(log|logging)[.:_]', optional: true}
  - min_samples: {id: rare, count: 2}
writers:
  - flamegraph:
      id: graph
      path: ${out}/${input.stem}.svg
      title: ${service} CPU
  - folded:
      id: stacks
      path: ${out}/${input.stem}.folded
tests:
  - name: logging is charged to its caller
    input: |
      main;serve;log.Printf 3
      main;serve 4
    expect: |
      main;serve 7
  - name: a function that is seen once goes
    input: |
      main;serve 5
      main;once 1
    expect: |
      main 1
      main;serve 5
