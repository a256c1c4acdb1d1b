readers: [auto]
filters:
  # async-profiler puts a native function's library in front, or in a JFR file a lone dot if it has none.
  - rename: {id: java_libraries, match: '^(?:(?:lib|ld-)[\w+-]*(?:\.\d+)*\.(?:so(?:\.\d+)*|dylib)[.`]|\.)([^\d.])', to: $1}
  # The JVM's own perf map has `long shop.App.fib(int)`, and async-profiler may have `shop/App.fib(I)J`.
  - rename: {id: java_signatures, match: '^[^\s:(]+ ([^\s:(]+\.[^(]+)\([^()]*\)$', to: $1}
  - rename: {id: java_descriptors, match: '\([^\s()]*\)\[*(?:[BCDFIJSVZ]|L[^\s()]+[|;:])$', to: ''}
  - rename: {id: java_lambdas, preset: java_lambdas}
  # perf, async-profiler and thread dumps spell one method in three ways.
  - rename: {id: java_marks, match: '_\[[ji01]\]$', to: ''}
  - rename: {id: java_plain_classes, match: '^L([\w$]+)[;:](?:::|\.)', to: $1.}
  - rename: {id: java_methods, match: '^([\w$/]+)[;:](?:::|\.)|^([a-z][\w$]*/[\w$/]+)::', to: $1$2.}
  # A package starts in lower case, and a path with a slash.
  - rename: {id: java_packages, match: '^(/.*)|\b([a-z]\w*)/', to: $1$2.}
  - rename: {id: java_paths, match: '^(/.*)\.$', to: $1}
  - rename: {id: java_generated, match: '(Generated\w+Accessor|\$Proxy|CGLIB\$\$)[0-9a-f]+', to: $1}
  - demangle: {id: java_native, strip_signatures: true}
  - rename: {id: java_pools, preset: pool_threads}
  - hide:
      id: java_plumbing
      match: '^(start_thread|java_start|thread_native_entry|thread_entry|(Java)?Thread::(run|call_run|thread_main_inner)|JavaCalls::call\w*|call_stub|Interpreter|(jdk\.internal|sun)\.reflect\.\S+|java\.lang\.invoke\.(LambdaForm|DirectMethodHandle|Invokers)\S+)$'
  - hide:
      id: java_start_up
      match: '^(_*(GI_+)?clone3?|(Thread)?JavaMain|jni_CallStaticVoidMethod|jni_invoke_static|StubRoutines \((1|initial stubs)\))$'
writers: [folded]
