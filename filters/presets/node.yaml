readers: [auto]
filters:
  - rename: {id: node_tiers, preset: v8_tiers}
  # A .cpuprofile has a script's URL beside the name. perf has a path in the name, or an ES module's URL.
  - rename: {id: node_paths, field: file, match: '^file://(/.*\.(?:c?[jt]s|[jt]sx))$', to: $1}
  - rename:
      id: node_anonymous
      from: [function, file, line]
      match: '^\(anonymous\)\t(.+)\t(\d+)$'
      to: 'JS: $1:$2'
  # The first alternative keeps a name that has its script already. Frames from perf have a module.
  - rename:
      id: node_files
      from: [module, function, file]
      match: '^\tJS:(.*) (.*)\t.*|^\t(.*)\t((?:node:|[\w-]+://|\[|evalmachine\.).*|.*\.[cm]?[jt]sx?)$'
      to: 'JS:$1$3 $2$4'
  - rename: {id: node_regexps, match: '^RegExp: +', to: 'RegExp:'}
  # A function without a name is known only by its line.
  - rename: {id: node_positions, match: '^(JS:\S.*?)(?::\d+){1,2}$', to: $1}
  # These two take from perf's names what a .cpuprofile's lack, to compare one with the other.
  - rename:
      id: node_columns
      enabled: false
      match: '^(?:JS:|(?:Script|Eval):[*~^+]?) (.*:\d+):\d+$'
      to: 'JS: $1'
  - rename: {id: node_urls, enabled: false, match: '^(JS:.* )file:///', to: $1/}
  - hide:
      id: node_trampolines
      match: '^Builtins?[_:](InterpreterEntry|JSEntry|CEntry|ArgumentsAdaptor|JSConstructStub|\w*Trampoline)|^v8::(Function::Call|internal::(Execution::Call|\(anonymous namespace\)::Invoke))$'
  - hide: {id: node_start_up, match: '^(_start|__libc_start_[\w@.]+|node::Start|node::NodeMainInstance::Run)$|node:internal/modules/'}
writers: [folded]
