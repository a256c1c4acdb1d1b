name: bcc_profile
summary: The stacks that bcc's profile prints without -f
detect: '^Sampling at .* stack'
ignore: ['^Sampling at .* stack', '^    --$', '^\^C$']
value: '^    - {16}(?<thread>.*) \((?<pid>\d+)\)$'
end: '^ {8}(?<count>\d+)$'
frame: '^    (?<function>\S.*)'
order: leaf_first
strip_arguments: true
sample: |
  Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.

      vfs_read
      load(char const*)
      main
      -                mill (4101)
          3
expect: mill;main;load;vfs_read 3
