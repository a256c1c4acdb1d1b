name: leaks
summary: Blocks of frames, each with the bytes that it leaked
detect: '^leaks at '
ignore: '^--'
section: '^leaks at (?<time>\d+)$'
start: '^(?<weight>\d+) bytes in (?<count>\d+) blocks$'
value: '^  thread (?<thread>\w+) (?<pid>\d+)/(?<tid>\d+) (?<label_kind>\w+)$'
frame: '^  at (?<function>.+) in (?<module>\S+)$'
detail: '^    (?<file>\S+):(?<line>\d+)$'
end: '^done$'
order: leaf_first
other_lines: ignore
strip_arguments: true
metric: leaked
unit: bytes
time_unit: ms
sample: |
  leaks at 5
  --
  64 bytes in 2 blocks
    thread io 1/2 lost
    at grow(int) in app
      list.c:9
    at main in app
  done
expect: io;main;grow 64
