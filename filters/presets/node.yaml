readers: [auto]
filters:
  - rename: {id: node_tiers, preset: v8_tiers}
  # A function without a name is known only by its line.
  - rename: {id: node_positions, match: '^(JS:\S.*?)(?::\d+){1,2}(_\[j\])?$', to: $1}
  - hide:
      id: node_trampolines
      match: '^Builtins?[_:](InterpreterEntry|JSEntry|CEntry|ArgumentsAdaptor|JSConstructStub|\w*Trampoline)|^v8::(Function::Call|internal::(Execution::Call|\(anonymous namespace\)::Invoke))$'
  - hide: {id: node_start_up, match: '^(_start|__libc_start_\w+|node::Start|node::NodeMainInstance::Run)$|node:internal/modules/'}
writers: [folded]
