#!/bin/sh
# run.sh BUILD SECONDS TARGET: fuzzes one target, from seeds that are made of the tests' data and the examples.
set -eu
build=$1 seconds=$2 target=$3
corpus=$build/corpus/$target
mkdir -p "$corpus"

# A binary recording is of no use without its end.
case $target in
  perf.data) longest=12000 ;;
  jfr-file) longest=45000 ;;
  *) longest=2000 ;;
esac

seed() { for file; do gzip -dcf "$file" | head -c "$longest" >"$corpus/seed-$(basename "$file")"; done; }

if [ "$target" = pipeline ]; then
  seed examples/*.yaml filters/presets/* examples/teams/platform/base.yaml
elif [ "$target" = perf.data ]; then
  seed tests/data/recordings/*.perf.data
  SEED_FOLDER=$PWD/$corpus "$build/stackpipe_tests" --gtest_filter='BuiltPerfFile.*-*AnyNumberOfJobs' >/dev/null
elif [ "$target" = jfr-file ]; then
  seed tests/data/recordings/async.jfr.gz
elif [ "$target" != checkpoint ]; then
  "$build/stackpipe" explain "$target" | sed -n '/^It reads, for example/,/^[a-z]/s/^  //p' >"$corpus/seed-sample"
  for file in tests/data/*/*.*; do
    if [ "$target" = auto ] || "$build/stackpipe" convert -q "$file" --from "$target" >/dev/null 2>&1; then seed "$file"; fi
  done
fi

# With a whole pipeline instrumented, libFuzzer's entropic schedule would take most of the time, and naming
# each newly covered function much of the rest.
if FUZZ_TARGET=$target "$build/tests/stackpipe_fuzz" "$corpus" -max_total_time="$seconds" -max_len=$((longest + 500)) -timeout=10 -entropic=0 \
  -print_funcs=0 -artifact_prefix="$build/finding-$target-" >"$build/$target.log" 2>&1; then
  echo "$target: $(tail -n 1 "$build/$target.log")"
else
  echo "$target: FOUND a fault; see $build/$target.log"
  exit 1
fi
