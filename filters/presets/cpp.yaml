readers: [auto]
filters:
  # gperftools adds an address to a name, and a version to that of a stripped library's function.
  - rename: {id: cpp_versions, match: '@@?[A-Z][\w.]*(<[0-9a-f]{16}>)', to: $1}
  - rename: {id: cpp_addresses, match: '(<[0-9a-f]{16}>|\[inline\])+$', to: ''}
  - demangle: {id: cpp_demangle, strip_signatures: true}
  - rename: {id: cpp_rust_hashes, preset: rust_hashes}
  - rename: {id: cpp_abi_tags, match: '\[abi:\w+\]', to: ''}
  - rename: {id: cpp_clones, match: '(\.(isra|constprop|part|cold|lto_priv|llvm)(\.\d+)?)+$', to: ''}
  - rename: {id: cpp_pools, preset: pool_threads}
  - hide:
      id: cpp_start_up
      match: '^(_start|__libc_start_[\w@.]+|_+(GI_+)?clone3?|clone3|start_thread|execute_native_thread_routine)$'
  - hide:
      id: cpp_call_wrappers
      match: '^(std::(__1::)?(thread::_(State_impl|Invoker)<|_Function_handler<|function<.*::operator\(\)$|__invoke|__thread_proxy)|(__invoke(_impl|_r)?|_M_invoke|_M_run)(<|$))'
writers: [folded]
