name: gdb
summary: The output of gdb's 'bt' or 'thread apply all bt', once or many times over
detect:
  - '^Thread [\d.]+ \(.*(LWP|process|Thread) .*\):$'
  - '^#0  (0x[0-9a-f]+ in \S.*|[^0 ].*) \(([^\s=(),]+=.*|\.\.\.)?\)( at .+:\d+| from .+)?$'
ignore:
  # 'bt full' adds the local variables, and a stop its line of source code.
  - '^(\s|No locals\.$|No symbol table info available\.$|\d+\t)'
  - '^(GNU gdb|Copyright|License|This |There is |Type "|For |Find the |Reading symbols|Using host|Core was|Program |Starting program)'
truncated: '^(\(More stack frames follow|Backtrace stopped: )'
start:
  - '^Thread [\d.]+ \(.*?(?:LWP|process) (?<tid>\d+)\)?(?: "(?<thread>.*)")?.*\):$'
  - '^Thread (?<tid>\d+) \(.*\):$'
bare_start: '^#0 +(?:0x\w+ in )?(?:\?\?|(?<function>[^ ]+(?: [^ ]+)*?)) \((?:[^\s=(),]+=.*|\.\.\.)?\)(?: at (?<file>.+):(?<line>\d+)| from (?<module>.+))?$'
end: '^(|\[.*\]|\(gdb\).*|Detaching from .*)$'
frame:
  - '^#\d+ +(?:0x\w+ in )?(?:\?\?|(?<function>[^ ]+(?: [^ ]+)*?)) \((?:[^\s=(),]+=.*|\.\.\.)?\)(?: at (?<file>.+):(?<line>\d+)| from (?<module>.+))?$'
  - '^#\d+ +(?<function><[a-z ]+>)$'
outermost: '^(main|_start|_*clone[23]?|__GI___clone3?|start_thread|thread_start|__libc_start\w*|runtime\.(goexit|main|mcall|mstart|rt0_go)(\.abi0)?|__start_context|\[libc[.-].*\])(@.*)?$'
order: leaf_first
other_lines: ignore
strip_arguments: true
sample: |
  Thread 2 (Thread 0x7fd08de1d6c0 (LWP 13729) "grinder"):
  #0  0x000055a084704381 in mill::grind (grain="rye (coarse)", turns=4) at mill.cpp:11
  #1  0x00007fd08e0d44a3 in ?? () from /usr/lib/libstdc++.so.6
  #2  0x00007fd08dea81f5 in start_thread () from /usr/lib/libc.so.6
expect: grinder;start_thread;[libstdc++.so.6];mill::grind 1
