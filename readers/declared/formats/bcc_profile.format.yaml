name: bcc_profile
summary: The stacks that bcc's profile prints without -f
detect: '^Sampling at .* stack'
ignore: ['^Sampling at .* stack', '^    --$', '^\^C$']
value: '^    - {16}(?<thread>.*) \((?<pid>\d+)\)$'
end: '^ {8}(?<count>\d+)$'
# After an optional number and address: a function with its offset, and the module as bcc or libbpf-tools give it.
frame:
  - '^    (?:#\d+ +)?0x[0-9a-f]+ +(?<function>\[unknown\])$'
  - '^    (?:#\d+ +)?(?:0x[0-9a-f]+ +)?(?:\[unknown\]|(?<function>\S.*?))(?:_\[k\])? \[(?<module>[^\] ]+)\](?:_\[k\])?$'
  - '^    (?:#\d+ +)?0x[0-9a-f]+(?: +(?<function>\S.*?))? \((?<module>[^()]+)\+0x[0-9a-f]+\)$'
  - '^    (?:#\d+ +)?(?:0x[0-9a-f]+(?: +|$))?(?:unknown|(?<function>\S.*?))?(?:_\[k\])?$'
order: leaf_first
strip_arguments: true
sample: |
  Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.

      vfs_read+0x7b [kernel]
      load(char const*)+0x12 [mill]
      main+0x41 [mill]
      -                mill (4101)
          3
expect: mill;main;load;vfs_read 3
