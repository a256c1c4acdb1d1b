readers: [auto]
filters:
  - rename: {id: python_lines, match: '^(.* \(.+):\d+\)$', to: '$1)'}
  - rename: {id: python_packages, match: '\(.*/(?:site-packages|dist-packages|lib/python[\d.]+)/', to: '('}
  # py-spy puts these in front of a stack, with numbers that differ from run to run.
  - rename: {id: python_threads, match: '^(thread|process) \(?(?:0x[0-9A-Fa-f]+|\d+)\)?', to: $1}
  - rename: {id: python_pools, match: '^(thread: .*?)[-_ ]+\d[-_\d]*( \(.*\))?$', to: $1$2}
  - hide:
      id: python_start_up
      match: '\(<frozen (importlib\.|runpy)|^(_bootstrap|_bootstrap_inner|run) \(threading\.py'
writers: [folded]
