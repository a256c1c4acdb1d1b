name: gdb
summary: The output of gdb's 'thread apply all bt', once or many times over
detect: '^Thread [\d.]+ \(.*(LWP|process|Thread) .*\):$'
# 'bt full' adds the local variables.
ignore: '^(\s|No locals\.$|No symbol table info available\.$)'
start:
  - '^Thread [\d.]+ \(.*?(?:LWP|process) (?<tid>\d+)\)?(?: "(?<thread>.*)")?.*\):$'
  - '^Thread (?<tid>\d+) \(.*\):$'
end: '^(|\[.*\]|\(gdb\).*|Detaching from .*)$'
frame:
  - '^#\d+ +(?:0x\w+ in )?(?:\?\?|(?<function>[^ ]+(?: [^ ]+)*?)) \((?:[^\s=(),]+=.*|\.\.\.)?\)(?: at (?<file>.+):(?<line>\d+)| from (?<module>.+))?$'
  - '^#\d+ +(?<function><[a-z ]+>)$'
order: leaf_first
other_lines: ignore
strip_arguments: true
sample: |
  Thread 2 (Thread 0x7fd08de1d6c0 (LWP 13729) "grinder"):
  #0  0x000055a084704381 in mill::grind (grain="rye (coarse)", turns=4) at mill.cpp:11
  #1  0x00007fd08e0d44a3 in ?? () from /usr/lib/libstdc++.so.6
expect: grinder;[libstdc++.so.6];mill::grind 1
