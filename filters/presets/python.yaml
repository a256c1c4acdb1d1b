readers: [auto]
filters:
  # Austin has `/a/app.py:Cart.total:13`, and perf `py::Cart.total:/a/app.py`. py-spy knows no class.
  - rename:
      id: python_paths
      field: file
      from: [function]
      match: '^py::[^:]+:(.+)$|^(.+\.py|<.+>):[^:]+:\d+$'
      to: $1$2
  - rename:
      id: python_functions
      match: '^py::(?:[^:]*\.)?([^:.]+):.+$|^(?:.+\.py|<.+>):(?:[^:]*\.)?([^:.]+):\d+$'
      to: $1$2
  # The file goes into the name, as short as py-spy's folded stacks have it. A native module's frames stay.
  - rename:
      id: python_files
      from: [module, function, file]
      match: '^(?:.*\.map|.*jitted-.*)?\t(.*[^)])\t(?:.*/(?:site-packages|dist-packages|lib/python[\d.]+)/|/(?:.*/)?)?(.+)$'
      to: '$1 ($2)'
  - rename: {id: python_lines, match: '^(.* \(.+):\d+\)$', to: '$1)'}
  - rename: {id: python_packages, match: '\(.*/(?:site-packages|dist-packages|lib/python[\d.]+)/', to: '('}
  # py-spy and Austin put these in front of a stack, with numbers that differ from run to run.
  - rename: {id: python_austin_processes, match: '^P\d+$', to: process}
  - rename: {id: python_austin_threads, match: '^T(\d+:)?\d[0-9a-f]*$', to: thread}
  - rename: {id: python_threads, match: '^(thread|process) \(?(?:0x[0-9A-Fa-f]+|\d+)\)?', to: $1}
  - rename: {id: python_pools, match: '^(thread: .*?)[-_ ]+\d[-_\d]*( \(.*\))?$', to: $1$2}
  - hide:
      id: python_start_up
      match: '\(<frozen (importlib\.|runpy)|^(_bootstrap|_bootstrap_inner|run) \(threading\.py'
  - hide:
      id: python_interpreter
      match: '^(_start|__libc_start_[\w@.]+|(Py_(Bytes|Run)Main|pymain_(main|run_\w+))(\.[\w.]+)?|py_trampoline_evaluator|<interpreter trampoline> \(<shim>\))$'
writers: [folded]
