# A GitHub Actions job for the repository that holds these pipelines, on a runner that has stackpipe.
name: Profile pipelines
on: [pull_request]
jobs:
  pipelines:
    runs-on: self-hosted
    defaults:
      run:
        working-directory: examples/teams
    steps:
      - uses: actions/checkout@v4
      - name: Every team's pipeline is valid
        run: stackpipe check */*.yaml --var service=any
      - name: A change to the base gives each team what it expects
        run: stackpipe test */*.yaml
      - name: Draw the latest recordings
        run: stackpipe run checkout/pipeline.yaml --each ../*.perf
      - uses: actions/upload-artifact@v4
        with:
          name: flame-graphs
          path: examples/teams/out
