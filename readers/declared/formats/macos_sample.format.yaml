name: macos_sample
summary: The call graph that macOS's sample prints
detect: '^(Analysis of sampling .* \(pid \d+\) every|Sampling process \d+ for) '
start: '^    (?<count>\d+) Thread_(?:(?<tid>\d+)|<multiple>)(?:: (?<thread>.*?))?(?:   DispatchQueue_\S+ ?(?<label_queue>\S*).*)?$'
end: '^(|Total number in stack.*)$'
frame: '^(?<indent>    [ +!:|]+)(?<count>\d+) (?:\?\?\?|(?<function>[^ ]+(?: [^ ]+)*))(?:  \(in (?<module>[^)]+)\)[^\]]*(?:\]  (?<file>.+):(?<line>\d+)$)?)?'
tree: inclusive
other_lines: ignore
strip_arguments: true
sample: |
  Analysis of sampling mill (pid 647) every 1 millisecond

  Call graph:
      90 Thread_1575   DispatchQueue_1: com.apple.main-thread  (serial)
      + 90 main  (in mill) + 41  [0x10384b549]
      +   60 grind(int)  (in mill) + 16  [0x103a10800]  mill.cpp:11
      +   20 ???  (in libz.dylib)  load address 0x7fff7390 + 0x2f  [0x7fff739069de]

  Total number in stack (recursive counted multiple, when >=5):
expect: |
  main 10
  main;[libz.dylib] 20
  main;grind 60
