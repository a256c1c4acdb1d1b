#!/bin/sh
# Builds the library's examples against a build folder, with nothing installed, and runs them.
set -eu
build=$1
examples=$(cd "$(dirname "$0")/../../examples/library" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cmake -S "$examples" -B . -DCMAKE_PREFIX_PATH="$build" -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror' > /dev/null
cmake --build .
# Nothing loads a library from the working folder.
mkdir strays
echo 'not a library' | tee strays/libz.so.1 > strays/libstdc++.so.6
(cd strays && "$build/stackpipe" --version && ../in_process)
echo 'main;parse 3' > new.folded
echo 'main;parse 2' > old.folded
test "$(./ask old.folded new.folded | head -n 1)" = 'parse 3'
test -s changes.svg
test "$(./in_process)" = 'main;parse 5'
test "$(./feed_and_receive)" = "$(printf 'main 1\nparse 3')"
test "$(echo 'main;f 3' | "$build/stackpipe" convert --plugin ./scale.so --filter scale=2.5)" = 'main;f 7.5'
"$build/stackpipe" plugin check ./scale.so
