# A GitHub Actions job for the repository that holds these pipelines, on a runner that has stackpipe.
# A pull request can change any pipeline, so each command is confined to the examples.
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
      - name: Every team's pipeline is valid, breaks no lock and stays inside
        run: stackpipe check */*.yaml --var service=any --confine ..
      - name: A gated service still extends the platform's gate
        run: stackpipe check search/pipeline.yaml --confine .. 2>&1 | grep 'locks *budget at platform/gated.yaml'
      - name: A change to the base gives each team what it expects
        run: stackpipe test */*.yaml --confine ..
      - name: Draw the latest recordings
        run: stackpipe run checkout/pipeline.yaml --each ../*.perf --confine ..
      - name: List a team's hottest functions, as its pipeline names them
        run: stackpipe top billing/billing.folded --pipeline billing/pipeline.yaml --confine ..
      # A real job records both sides here, about five times each, taking turns.
      - name: Put the verdict on the pull request
        run: >
          stackpipe run search/pipeline.yaml search/new --baseline search/old --confine ..
          --var verdict=markdown -o out/search/report.html >> "$GITHUB_STEP_SUMMARY" || [ $? = 3 ]
      - name: The gate
        run: >
          stackpipe run search/pipeline.yaml search/new --baseline search/old --confine ..
          --var verdict=junit > out/search/junit.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: profiles
          path: examples/teams/out
