#!/bin/sh
# scaffold.sh PROGRAM KIND: the project that `plugin new` writes builds and passes its tests as it is.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
"$1" plugin new mine --kind "$2"
cmake -S mine -B mine/build -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror'
cmake --build mine/build
ctest --test-dir mine/build --output-on-failure --no-tests=error
