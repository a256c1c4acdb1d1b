readers: [auto]
filters:
  - rename: {id: go_generics, preset: go_generics}
  # perf gives an assembly function its linker's name, and a goroutine dump has its own for a panic.
  - rename: {id: go_abi, match: '\.(abi0|abiinternal)$', to: ''}
  - rename: {id: go_panic, match: '^panic$', to: runtime.gopanic}
  - hide:
      id: go_start_up
      match: '^runtime\.(goexit|main|systemstack|systemstack_switch|mstart\d?)(\.abi0)?$|^runtime/pprof\.Do$|\.(gowrap|deferwrap)\d+$'
writers: [folded]
