readers: [auto]
filters:
  - rename: {id: go_generics, preset: go_generics}
  - hide:
      id: go_start_up
      match: '^runtime\.(goexit|main|systemstack|systemstack_switch|mstart\d?)(\.abi0)?$|^runtime/pprof\.Do$|\.(gowrap|deferwrap)\d+$'
writers: [folded]
