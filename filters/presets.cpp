#include "filters/builtin.hpp"

namespace stackpipe {

namespace {

constexpr std::string_view java =
#include "filters/presets/java.yaml.inc"
    ;
constexpr std::string_view node =
#include "filters/presets/node.yaml.inc"
    ;
constexpr std::string_view python =
#include "filters/presets/python.yaml.inc"
    ;
constexpr std::string_view go =
#include "filters/presets/go.yaml.inc"
    ;
constexpr std::string_view cpp =
#include "filters/presets/cpp.yaml.inc"
    ;
constexpr std::string_view timeline =
#include "filters/presets/timeline.yaml.inc"
    ;

}  // namespace

void add_presets(Registry& registry) {
  // Runtimes come before cpp, as their own frames are C++.
  registry.add(Preset{"java", "Spells Java methods one way, and hides the JVM's plumbing",
                      R"(java[./]lang[./]|\.java:\d|JavaCalls::)", java});
  registry.add(Preset{"node",
                      "Names functions with their scripts, merges V8's tiers, and hides Node's module loader",
                      R"(node:internal|v8::internal|LazyCompile:|\(garbage collector\))", node});
  registry.add(Preset{
      "python", "Names functions with their files, merges their lines, and hides importlib and start-up",
      R"(\.py[:"\)])", python});
  registry.add(Preset{"go", "Merges the forms of a generic Go function, and hides goroutine start-up",
                      R"(runtime\.(goexit|main|mallocgc)|\.go:\d|\bmain\.main\b)", go});
  registry.add(Preset{"cpp",
                      "Demangles C++ and Rust, merges thread pools, and hides start-up and std::function",
                      R"(\w::\w|\b_Z[NSL])", cpp});
  registry.add(
      Preset{"timeline", "Mends broken stacks and thins out flicker, for a readable timeline", "", timeline});
}

}  // namespace stackpipe
