name: eu_stack
summary: The output of elfutils' eu-stack, once or many times over
detect: '^(PID \d+ - (process|core)|TID \d+:)$'
# -b adds a build id under each frame, and -l a list of modules with their ids and files.
ignore: ['^PID \d+ - ', '^    \[[0-9a-f]+\]@0x', '^0x[0-9a-f]+-0x[0-9a-f]+ ', '^  \S']
start: '^TID (?<tid>\d+):$'
detail: '^    (?<file>[^:]+)(?::(?<line>\d+))?'
frame:
  - '^#\d+ +0x[0-9a-f]+(?: - 1)?(?: +(?<function>[^- ][^ ]*(?: [^- ][^ ]*)*))?(?: +- (?<module>\D.*))?$'
  - '^#\d+ +0x[0-9a-f]+(?: - 1)? +(?<function>.+)$'
truncated: 'shown max number of frames'
outermost: '^(main|_start|_*clone[23]?|__GI___clone3?|start_thread|thread_start|__libc_start\w*|runtime\.(goexit|main|mcall|mstart|rt0_go)(\.abi0)?|__start_context|\[libc[.-].*\])(@.*)?$'
order: leaf_first
strip_arguments: true
sample: |
  PID 14063 - process
  TID 14063:
  #0  0x000055e0eb076e17     mill::grind(int) - /opt/mill
      mill.cpp:9:81
  #1  0x000055e0eb076462 - 1 main - /opt/mill
expect: main;mill::grind 1
