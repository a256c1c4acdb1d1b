// A filter in the program itself, run on bytes in memory. It prints "main;parse 5".
#include <iostream>
#include <stackpipe/plugin.hpp>
#include <stackpipe/run.hpp>

namespace sp = stackpipe::plugin;

class HideWrappers : public sp::FrameFilter {
 public:
  static sp::About about() { return {.name = "hide_wrappers", .summary = "Removes frames named wrap_*"}; }

  using FrameFilter::FrameFilter;

  sp::Id map_frame(sp::Id id, sp::Id /*caller*/, std::size_t /*depth*/) override {
    return frame(id).name.starts_with("wrap_") ? 0 : id;
  }
};

int main() try {
  sp::LinkedPlugin own("example");
  own.add<HideWrappers>();
  std::string folded;
  stackpipe::run_yaml("{readers: [folded], filters: [hide_wrappers], writers: [folded]}", {},
                      {.plugins = {own.get()},
                       .inputs = {{"-", "main;wrap_io;parse 3\nmain;parse 2\n"}},
                       .outputs = {{"-", &folded}}});
  std::cout << folded;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
