name: py_spy_dump
summary: The output of 'py-spy dump', once or many times over
detect: '^Python v\d\S* \(.*\)$'
# --locals adds the lines that are indented further.
ignore: '^(Process \d+: |Parent Process \d+|Python v\d|-+$| {5})'
start: '^Thread (?<tid>\d+|0x[0-9A-Fa-f]+)(?: \((?<label_state>[\w+]+)\))?(?:: "(?<thread>.*)")?$'
frame:
  - '^    (?<function>.+?) \((?<file>[^()]+):(?<line>\d+)\)$'
  - '^    (?:0x[0-9a-f]+|(?<function>.+?)) \((?<module>[^()]+)\)$'
outermost: '^(<module>|_bootstrap|_run_module_as_main|_main|run|main|_start|_*clone3?|start_thread)$'
order: leaf_first
sample: |
  Process 14139: python3 mill.py
  Python v3.11.2 (/usr/bin/python3.11)

  Thread 14139 (idle): "MainThread"
      fill (mill.py:3)
      <module> (mill.py:7)
expect: MainThread;<module>;fill 1
