# Each key from ignore to frame takes an RE2 pattern, or a list of them. 'stackpipe explain formats' has all keys.
name: new_plugin
summary: Stacks as blocks of lines
detect: '^new_plugin report'     # a line that only this format has, for auto
ignore: '^new_plugin report'
# Groups of a record: thread, pid, tid, time, count, weight, label_KEY
start: '^(?<count>\d+) samples in (?<thread>.+):$'
# end: '^$'
# Groups of a frame: function, module, file, line
frame: '^\s+at (?<function>\S+) \((?<file>.+):(?<line>\d+)\)$'
order: leaf_first                # or root_first; for indented frames, tree: self or inclusive
sample: |
  new_plugin report
  12 samples in worker:
    at parse (app.c:40)
    at main (app.c:7)
expect: |
  worker;main;parse 12
