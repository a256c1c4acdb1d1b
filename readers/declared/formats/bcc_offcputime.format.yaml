name: bcc_offcputime
summary: The stacks that bcc's offcputime prints without -f
detect: '^Tracing off-CPU time \(us\) of '
ignore: ['^Tracing off-CPU time ', '^    --$', '^\^C$']
value: '^    - {16}(?<thread>.*) \((?<tid>\d+)\)$'
end: '^ {8}(?<weight>\d+)$'
frame: '^    (?<function>\S.*)'
order: leaf_first
strip_arguments: true
metric: off-cpu
unit: us
sample: |
  Tracing off-CPU time (us) of all threads by user + kernel stack for 5 secs.

      schedule
      --
      nanosleep
      main
      -                mill (4101)
          250311
expect: mill;main;nanosleep;schedule 250311
