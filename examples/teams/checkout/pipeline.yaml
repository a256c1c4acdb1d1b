# A C++ service, recorded with perf.
extends: [cpp, ../platform/base.yaml]
vars:
  service: checkout
change:
  profile:
    path: ${here}/../../ledger.perf
  rare: {count: 3}
tests:
  - name: a real recording
    input_file: ../../ledger.perf
    expect_file: ledger.expected
