#!/bin/sh
# Builds plugins and programs that follow each release's manual against today's headers, and runs them.
set -eu
build=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
promised=$root/tests/data/promised
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

expect() {
  [ "$1" = "$2" ] || { echo "expected '$1', got '$2'" >&2; exit 1; }
}

check_plugins() {
  cc "$@" -shared -fPIC "$root/examples/plugin.c" -o plain.so
  expect 'a;b 12' "$(printf '12\ta/b\n' | "$build/stackpipe" convert --plugin ./plain.so --from paths)"
  c++ "$@" -std=c++20 -shared -fPIC "$promised/wrapper1.cpp" -o wrapper.so
  expect "$(printf 'bb app a.c:5 io 1\n2 letters')" \
    "$(printf 'a\nbb\n' | "$build/stackpipe" convert --plugin ./wrapper.so --from words --filter leaves=a --to list)"
}

check_programs() {
  for program in run1 samples_to_trace1; do
    c++ "$@" -std=c++20 "$promised/$program.cpp" -L "$build" -lstackpipe -Wl,-rpath,"$build" -o "$program"
  done
  expect '7 0 0 read { 2' "$(./run1 "$promised")"
  expect '+main@7.5 +f@9.2 -f@10.7 -main@10.7 +main@7.5 -main@10.7 ' "$(./samples_to_trace1)"
  c++ "$@" -std=c++20 "$promised/0.2.0/program.cpp" -L "$build" -lstackpipe -Wl,-rpath,"$build" -o program
  expect "$(printf '%s\n' 'main;line7 6' 'main;noise 2' 'c;b;a 1' in@2 outer@5)" "$(./program)"
}

check_plugins -I "$root/plugins/include"
check_programs -I "$root/library/include" -I "$root/plugins/include"
