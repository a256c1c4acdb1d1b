#!/bin/sh
# installed.sh FOLDER: unpacks the .deb and the tarball in FOLDER outside the checkout, and uses them as
# others would.
set -eu
tests=$(cd "$(dirname "$0")" && pwd)
checkout=$(cd "$tests/../.." && pwd)
packages=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect WHAT PATTERN COMMAND...
expect() {
  what=$1 pattern=$2
  shift 2
  "$@" >output || { cat output; echo "FAILED: $what"; exit 1; }
  grep -q -e "$pattern" output || { cat output; echo "FAILED: $what: no $pattern"; exit 1; }
  echo "ok: $what"
}

main_job() {
  rm -rf examples out
  cp -r "$1/share/doc/stackpipe/examples" .
  "$1/bin/stackpipe" run -q examples/ledger.yaml
  expect "the main job, from $1" '</svg>' cat out/flame.svg
  expect "its Python package" '^163' env PYTHONPATH="$1/lib/python3/dist-packages" /usr/bin/python3 -Bc \
    'import stackpipe; print(stackpipe.load("examples/ledger.perf").metrics[0].total)'
  expect "its plugin" STG.tile_column "$1/bin/stackpipe" run -q examples/gpu_memory.yaml
}

dpkg-deb -x "$packages"/*.deb deb
main_job "$work/deb/usr"
for library in $(objdump -p deb/usr/bin/stackpipe | awk '$1 == "NEEDED" { print $2 }'); do
  owner=$(dpkg -S "*/$library" | grep -v -e -cross -e '^lib32' -e -i386 -e diversion | head -n 1 | cut -d: -f1)
  expect "the .deb depends on $owner" "$owner " dpkg-deb -f "$packages"/*.deb Depends
done

prefix="$work/moved to here"
mkdir "$prefix"
tar -xzf "$packages"/*.tar.gz -C "$prefix" --strip-components 1
main_job "$prefix"
expect "the tarball brings its libraries" 'libyaml-cpp.* => .*moved to here' ldd "$prefix/bin/stackpipe"
ln -s "$prefix/bin/stackpipe" linked
expect "plugins are found through a link" 'moved to here/lib/stackpipe/plugins/gpu_memory.so' ./linked list
expect "the man page" --allow-exec man -l "$prefix/share/man/man1/stackpipe.1"
expect "completion" '^complete ' cat "$prefix/share/bash-completion/completions/stackpipe"
expect "a scaffolded plugin" '100% tests passed' "$tests/scaffold.sh" "$prefix/bin/stackpipe" reader

cp -r "$tests/consumer" "$checkout/examples/plugin.c" .
mv plugin.c consumer
cmake -S consumer -B found -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build found >/dev/null
expect "a plugin in plain C" ' 0 failures' "$prefix/bin/stackpipe" plugin check found/paths.so
expect "a program on the library" 'all is well' found/consumer found/paths.so

# FetchContent takes the last commit. Without optimisation it builds in half the time.
cmake -S consumer -B fetched -G Ninja -DFETCH_FROM="file://$checkout" -DFETCH_TAG="$(git -C "$checkout" rev-parse HEAD)" >/dev/null
cmake --build fetched --target consumer paths gpu_memory >/dev/null
expect "FetchContent" 'all is well' fetched/consumer fetched/paths.so
