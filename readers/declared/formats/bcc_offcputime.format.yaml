name: bcc_offcputime
summary: The stacks that bcc's offcputime prints without -f
detect: '^Tracing off-CPU time \(us\) of '
ignore: ['^Tracing off-CPU time ', '^    --$', '^\^C$']
value: '^    - {16}(?<thread>.*) \((?<tid>\d+)\)$'
end: '^ {8}(?<weight>\d+)$'
# After an optional number and address: a function with its offset, and the module as bcc or libbpf-tools give it.
frame:
  - '^    (?:#\d+ +)?0x[0-9a-f]+ +(?<function>\[unknown\])$'
  - '^    (?:#\d+ +)?(?:0x[0-9a-f]+ +)?(?:\[unknown\]|(?<function>\S.*?))(?:_\[k\])? \[(?<module>[^\] ]+)\](?:_\[k\])?$'
  - '^    (?:#\d+ +)?0x[0-9a-f]+(?: +(?<function>\S.*?))? \((?<module>[^()]+)\+0x[0-9a-f]+\)$'
  - '^    (?:#\d+ +)?(?:0x[0-9a-f]+(?: +|$))?(?:unknown|(?<function>\S.*?))?(?:_\[k\])?$'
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
