#include <stackpipe/plugin.hpp>

#include "filters/builtin.hpp"

namespace stackpipe {
namespace {

class CollapseRecursion final : public plugin::FrameFilter {
 public:
  static plugin::About about() {
    return {.name = "collapse_recursion", .summary = "Makes one frame of a function that calls itself"};
  }

  using FrameFilter::FrameFilter;

  plugin::Id map_frame(plugin::Id callee, plugin::Id caller, std::size_t /*depth*/) override {
    return caller != 0 && frame(caller).name == frame(callee).name ? 0 : callee;
  }
};

}  // namespace

void add_collapse_recursion(plugin::LinkedPlugin& components) { components.add<CollapseRecursion>(); }

}  // namespace stackpipe
